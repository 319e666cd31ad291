import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xinhu.language.secrets import redact

# Keys are put together here so that no scanner takes this file for a leak.
BODY = "q7Rt2LmZ" + "x9Vb4NcK" + "w1Hs8DyP" + "e5Gj3UaF" + "o6Ti"
KEY = "sk-" + BODY
JWT = "ey" + "JhbGciOiJIUzI1NiJ9." + "ey" + "JzdWIiOiIxIn0." + BODY
SHA = "3f2a9c1e5b7d4086a1c3e5f7092b4d6f8a0c2e41"
UUID = "123e4567-e89b-12d3-a456-426614174000"
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
LINE = (BODY * 2)[:64]

VENDOR_KEYS = [
    *(prefix + BODY for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "whsec_", "ghp_", "github_pat_")),
    *(prefix + BODY for prefix in ("glpat-", "LTAI", "AKID", "AIza", "xoxb-1234-", "npm_", "pypi-Ag", "hf_", "gsk_")),
    "AKIA" + BODY[:16].upper(),
    "123456789:" + "AA" + BODY,
    "sk-" + "a" * 40,
    JWT,
]

# § marks the place of the secret.
PASSWORD_PLACES = [
    "DB_PASSWORD=§",
    "export PGPASSWORD=§ && psql",
    "DB_PASSWORD_PROD='§'",
    "spring.datasource.password=§\nport=1",
    "db:\n  password: §\n  port: 5432",
    '{"user": "ann", "password": "§"}',
    r'{"body": "{\"password\": \"§\"}"}',
    'password: str = "§"',
    "connect(user='ann', password='§')",
    "Server=db;Password=§;Database=shop",
    "<password>§</password>",
    "login --password § --verbose",
    "mysql -u root -p§ shop",
    "curl -s https://example.com -u ann:§",
    "sshpass -p § ssh example.com",
    "redis-cli -h db -a § ping",
    "CREATE USER ann IDENTIFIED BY '§';",
    "postgres://ann:§@db.example.com:5432/shop",
    "redis://:§@db",
    "https://example.com/?user=ann&password=§&page=2",
    "my password is §",
    "My password is §. Keep it safe.",
    "the wifi password for the office is §, thanks",
    "I changed my password to §",
    'the password is "§"',
    "密码是§",
    "密码是§，别告诉别人",
    "数据库密码：§",
    "把密码改成了§。",
    "資料庫密碼為「§」",
    "我的密碼現在是 §",
    "**密码**：§",
    "密码是**§**",
    "wifi密码是§别忘了",
]
TOKEN_PLACES = [
    '"apiKey": "§"',
    "GITHUB_TOKEN=§",
    "MAPS_KEY=§",
    "aws_secret_access_key = §",
    "X-Api-Key: §",
    "//registry.example.com/:_authToken=§",
    "deploy --token §",
    'curl -H "Authorization: Bearer §" example.com',
    '{"Authorization": "Basic §"}',
    "https://example.com/?access_token=§&page=2",
    "https://example.com/file?sig=§&se=2027",
    "https://§@example.com/repo.git",
    "https://hooks.slack.com/" + "services/§",
    "the API key for staging is §.",
    "密钥是§，请保管好",
    "token是§",
    "金鑰：§",
]
ORDINARY = [
    f"Reverted in {SHA}, see request {UUID}",
    f"the cache key is {SHA}",
    f"idempotency_key: {UUID}",
    f"fixed the password reset in {SHA[:7]}",
    f"pin {SHA} in the workflow",
    f"轮换密钥 {SHA}",
    "pin requests==2.31.0 for now",
    "task-runner-configuration-file",
    "sk-learn-pipeline-for-text-classification",
    "/home/ann/.ssh/id_ed25519",
    "PWD=/home/ann/code",
    "private_key: ./keys/server.pem",
    'password = os.environ["X"]',
    "password: process.env.DB_PASSWORD,",
    "connect(password=password, token=token)",
    "self.password = new_password",
    'password = getpass("Password: ") or input("Again: ")',
    "token: str",
    "password: Optional[str] = None",
    "max_tokens=4096",
    "token = get_token()",
    "if password == other:",
    '{"password": "Password is required"}',
    '{"password": "请输入密码"}',
    "PASS: test_login",
    "the password is required",
    "The password is wrong.",
    "the password is stored in the vault",
    "the password is case-sensitive",
    "the password is 12 characters long",
    "the password is in DB_PASSWORD",
    "the secret is patience",
    "I like the pin on your bag. Is Spider-Man your hero?",
    "http://localhost:8080?email=ann@example.com",
    "password = decrypt(blob1, salt)",
    "password = row[2]",
    "the key is consistency.",
    "把D盘的JWT密钥轮换了",
    "密码是必填的",
    "密码是bcrypt加密的",
    "密码为8-16位",
    "密钥是RSA2048的",
    "Locker code is plum-7731",
    "{{user}} and {{.State.Status}}",
    "password: {{ vault_password }}",
    "DB_PASSWORD=${DB_PASSWORD}",
    "API_KEY=<your key>",
    "API_KEY=your-api-key-here",
    "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
    "password=********",
    "Authorization: Bearer $TOKEN",
    "Authorization: Bearer YOUR_ACCESS_TOKEN",
    "Use Bearer authentication",
    "postgres://user:password@localhost:5432/shop",
    "http://localhost:8080/users/@ann",
    "mysql -u root -p shop",
    "docker run -u 1000:1000 -p8080:80 mysql",
    "docker login --password-stdin",
    f"The file starts with {BEGIN} and then Base64.",
    "<private key> and a stray </private>",
    "",
]


@pytest.mark.parametrize("key", VENDOR_KEYS)
@pytest.mark.parametrize("place", ["§", "use §.", "就用§吧"])
def test_a_vendor_key_is_cut_wherever_it_stands(key: str, place: str) -> None:
    assert redact(place.replace("§", key)) == place.replace("§", "[secret]")


@pytest.mark.parametrize("place", PASSWORD_PLACES)
@pytest.mark.parametrize("password", ["hunter2", "P@ssw0rd!", "swordfish", "20240101"])
def test_a_password_is_cut_and_its_surroundings_stay(place: str, password: str) -> None:
    assert redact(place.replace("§", password)) == place.replace("§", "[secret]")


@pytest.mark.parametrize("place", TOKEN_PLACES)
@pytest.mark.parametrize("token", [BODY, SHA[:32], BODY * 20])
def test_a_token_without_a_prefix_is_known_by_what_leads_up_to_it(place: str, token: str) -> None:
    assert redact(place.replace("§", token)) == place.replace("§", "[secret]")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_as_it_is(text: str) -> None:
    assert redact(text) == text


@pytest.mark.parametrize("gap", [" ", "，", ",", "提交", "\n"])
def test_a_commit_right_beside_a_key_stays(gap: str) -> None:
    assert redact(f"密钥是{KEY}{gap}{SHA}") == f"密钥是[secret]{gap}{SHA}"


def test_a_password_with_digits_needs_no_verb() -> None:
    assert redact("账号admin 密码abc123") == "账号admin 密码[secret]"
    assert redact("user admin password hunter2") == "user admin password [secret]"


@pytest.mark.parametrize(
    ("lead", "password"),
    [
        ("my password is ", "password1"),
        ("my password is ", "john.smith99"),
        ("DB_PASSWORD=", "aB3(x9!k"),
        ("DB_PASSWORD=", "p;ss,w0rd"),
        ("PIN: ", "4821"),
        ("密码：", "１２３４５６"),
    ],
)
def test_a_password_that_resembles_code_or_a_number_goes_whole(lead: str, password: str) -> None:
    assert redact(lead + password) == lead + "[secret]"


def test_a_quoted_passphrase_goes_whole() -> None:
    assert redact('passphrase = "purple horse battery staple"') == 'passphrase = "[secret]"'


def test_every_cookie_of_a_header_goes() -> None:
    assert redact(f"-H 'Cookie: theme=dark; sid={BODY}' -v") == "-H 'Cookie: [secret]' -v"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n"])
@pytest.mark.parametrize(
    "lines", [[BEGIN, LINE, LINE, "Zz==", END], [BEGIN, LINE, LINE[:9]], [LINE, LINE, "Zz==", END]]
)
def test_a_private_key_goes_even_when_cut_off(lines: list[str], newline: str) -> None:
    assert redact(f"Look: {newline.join(lines)}\nWhy does it fail?") == "Look: [secret]\nWhy does it fail?"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c <private>d</private>", "a [private] c [private]"),
        ("a <PRIVATE>b\nc</Private> d", "a [private] d"),
        ("a <private>b <private>c</private> d</private> e", "a [private] e"),
        ("a <private>b\nc", "a [private]"),
    ],
)
def test_a_private_span_goes_whole(text: str, kept: str) -> None:
    assert redact(text) == kept


FRAGMENTS = [
    *(part for place in PASSWORD_PLACES + TOKEN_PLACES for part in place.split("§")),
    *(KEY, JWT, SHA, BEGIN, END, LINE, "hunter2", "<private>", "</private>", "[secret]", *" \n\"'\\=:@<>"),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=12).map("".join))
def test_redacting_twice_changes_nothing_and_no_key_survives(text: str) -> None:
    once = redact(f"{text} {KEY}")
    assert KEY not in once
    assert redact(once) == once
