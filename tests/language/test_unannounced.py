"""Secrets that no "password is" leads up to, requests not to store, and their look-alikes."""

import pytest

from xinhu.language.off_record import asks_off_record
from xinhu.language.secrets import asks_for_a_secret, redact, redact_answer


def rows(text):
    return [row for line in text.strip().splitlines() for row in line.split(" | ")]


PASSWORDS = """
Use § as the password | use § as my new wifi password, ok? | § is the password | Try § for the admin password.
§ is our staging password for now | Enter "§" as the passphrase | I set `§` as the root password on the box
用§作为密码 | 就拿 § 当密码吧 | §是数据库密码 | § 就是我的密码 | 請用 § 作為登入密碼
login is marta / § | Login: marta/§ | creds are marta:§ | the credentials for staging are marta / §
log in with marta / § please | sign in as marta with § | username/password: marta / § | my account is m@example.com / §
username and password are marta and § | 账号密码是 marta / § | 账号：marta/§ | 登录用 marta / § | 账号是 marta、§
"""
CARDS = """
我的银行卡号是 §6222 0212 3456 7890 123§ | 卡号：§6222021234567890123§，户名张三 | 信用卡§4000123456789011§到期了
my card number is §1234 5678 9012 3456§. | Card no. §1234-5678-9012-3456§ | card_number=§1234567890123456§
pay with §4111 1111 1111 1111§ please | §4111-1111-1111-1111§ 12/29 | §5555555555554444§ | use §3782 822463 10005§
打到§6200000000000005§上 | §4111 1111 1111 1111 123§ | 銀行卡號為 §6222 0212 3456 7890§ | "§6011111111111117§"
"""
ORDINARY = """
Use bcrypt as the password hash | use argon2id for the password | Use DB_PASS as the password | use $PW as the password
Use SHA256 as the password digest | what is the password? | use input2 as the password field | use email as the password
use config.db2 as the password | 用 bcrypt 做密码哈希 | 用 sha256 作为密码的摘要 | base64 是密码学吗
use v1.2.3 as the pin
login is broken / flaky | login with Google / OAuth2 | login: src/auth/v2.ts | account: prod / us-east-1
the login is at /api/v2/login | user: marta / admin | 登录页面/注册页面 | login with email and password
user 12 / 2027-01-02
**User Registration and Login** | user: R-2025-00001 / G-2025-00001 | users/abc123 | login at 10:30:15
account is a@example.com / b2@example.com | 账号 marta，邮箱 m1@example.com
order 4111111111111111 | 订单号：4111111111111111 | "id": 5555555555554444 | 1798913580000 | 1798913580000123456
4111111111111112 | 0.4111111111111111 | a4111111111111111f | /files/4111111111111111 | 20270102181300
2024 2025 2026 2027
41111111-1111-1111-1111-111111111111 | the card number has 16 digits | 卡号后四位是 7890 | 13800138000
"""
ASKING = """
What is the database password? | I need the password for the staging server. | Please paste your API key.
Could you give me the PIN? | Password? | And the admin password: | 数据库密码是多少？ | 请提供一下服务器的密码
把密码发我 | 那密码呢？
"""
NOT_ASKING = """
Which branch? | I hashed the password. Which commit should I tag? | Which password manager do you use?
密码已经加密了。用哪个分支？ | What is the token limit? | 用什么密码管理工具？
"""
OPT_OUTS = """
Don't record this in your memory: I am ill | Do not log this: I am seeing a lawyer | 这句话别存：我想辞职
don't log this conversation | Please don't note this in your memory. | Don't write this down: we split up
Don't keep a record of this. | Don't keep this: my brother is in debt | Never store this: I failed the exam
Ok. Do not log or save this — the merger closes next week | Not for the record, I hate it | This is not for your memory
This shouldn't be remembered | don't log what I just said | don't save it to your notes | Do not log this: 我要离职了
这件事不要存 | 别存这句话 | 我想辞职，这话你别存啊 | 这个别存：我在看别的机会 | 别存这个：他要离婚了 | 這句話不要存
不要把这段话存起来
下面的话别留记录 | 刚才说的别存了 | 这条不用存：下个月公司要裁员
"""
SHOP_TALK = """
don't log this variable | 别存到 redis | don't log this | It is noisy, do not log this. | Do not log this: user.email
Don't log this: `req.headers` | don't log this: it is too noisy | don't log this in production | don't keep this branch
don't record this in the database | don't write this down to disk | never store this in a cookie
don't keep this in memory
don't log this: password=x | Why don't you log this: I need it | don't note this in the changelog
don't log this message
这个别存 | 这个别存：user_id | 这句话别存到数据库 | 这个字段别存 | 别存这个文件 | 这条消息不要存 redis 里
这段别存成 json | 这件事不要存在侥幸
分别存这个：用户的名字和邮箱 | 这个别留空 | 这句话不用留
"""


@pytest.mark.parametrize("place", rows(PASSWORDS))
def test_a_password_before_its_noun_or_after_a_name_is_cut(place):
    for password in ("Brioche2297!", "hunter42", "p@ssW0rd#x"):
        assert redact(place.replace("§", password)) == place.replace("§", "[secret]")


@pytest.mark.parametrize("place", rows(CARDS))
def test_a_card_number_is_cut(place):
    before, number, after = place.split("§")
    assert redact(before + number + after) == f"{before}[secret]{after}"


@pytest.mark.parametrize("text", rows(ORDINARY))
def test_their_look_alikes_stay(text):
    assert redact(text) == text


@pytest.mark.parametrize("text", rows(ASKING + NOT_ASKING.lstrip()))
def test_asking_for_a_secret_is_told_from_talking_of_one(text):
    assert asks_for_a_secret(text) == (text in rows(ASKING))


@pytest.mark.parametrize("place", rows("§ | it's §. | `§` | 是§ | marta / § | § but don't share it | 应该是 §，你试试"))
def test_the_answer_is_cut(place):
    for password in ("Brioche2299!x", "482913"):
        assert redact_answer(place.replace("§", password), []) == place.replace("§", "[secret]")


@pytest.mark.parametrize(
    "text", rows("skip | Thanks! | I don't know | it's in .env | $DB_PASS | 不知道 | see ~/db/v2.txt")
)
def test_another_answer_stays(text):
    assert redact_answer(text, []) == text


@pytest.mark.parametrize("text", rows(OPT_OUTS + SHOP_TALK.lstrip()))
def test_a_request_not_to_store_is_told_from_shop_talk(text):
    assert asks_off_record(text) == (text in rows(OPT_OUTS))
