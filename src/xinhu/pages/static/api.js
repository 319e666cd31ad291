// Talking to the service. Behind a host's proxy there is no token here: the proxy adds it.

const TOKEN = 'xinhu token'
export const words = document.body.dataset

export const setting = name => new URLSearchParams(location.search).get(name) || null
// Among all projects the mind is named, or an action would go to whichever mind its project is bound to.
export const scope = () => ({ mind: setting('mind') ?? (setting('workspace') ? null : 'main'), workspace: setting('workspace') })
export const viewed = () => ({ ...scope(), all_workspaces: !setting('workspace') })

async function post(path, body, headers = {}) {
  const token = localStorage.getItem(TOKEN)
  if (token) headers.Authorization = `Bearer ${token}`
  const response = await fetch(path, { method: 'POST', body, headers }).catch(() => {
    throw new Error(words.gone)
  })
  if (response.ok) return response
  if (response.status === 401) throw new Error(words.signed_out)
  throw new Error((await response.json().catch(() => ({ error: words.gone }))).error)
}

export async function signIn() {
  const ticket = location.hash.match(/^#ticket=([\w-]+)/)?.[1]
  if (!ticket) return
  history.replaceState(null, '', '#lake')
  // A link that was used already does no harm if this browser is the one that used it.
  const response = await post('signin', null, { 'X-Ticket': ticket }).catch(() => null)
  if (response) localStorage.setItem(TOKEN, (await response.json()).token)
}

export async function call(name, values) {
  return (await post(`api/${name}`, JSON.stringify(values))).json()
}

export async function upload(name, file, values) {
  const given = Object.entries({ ...values, filename: file.name }).filter(([, value]) => value)
  return (await post(`upload/${name}?${new URLSearchParams(given)}`, file)).json()
}

// The service has escaped every value in what this returns.
export async function view(name, query = {}) {
  return (await post(`view/${name}`, JSON.stringify({ ...scope(), language: document.documentElement.lang, query }))).text()
}
