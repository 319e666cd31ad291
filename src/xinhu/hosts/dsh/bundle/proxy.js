// The dashboard on DSH's web server, behind DSH's own authentication. The service's token stays in this process.

import { pipeline } from 'node:stream/promises'

import { open } from './http.js'
import { START_MS } from './service.js'

export const PREFIX = '/xinhu'

// These hand out the token or govern the service's life.
const WITHHELD = /^\/+(signin|lease|api\/+(ticket|shutdown))\b/i
// The service decodes escapes, so a path that has any could spell a withheld route.
const PLAIN_PATH = /^[\w./-]+$/
const REQUEST_HEADERS = ['accept', 'accept-language', 'content-length', 'content-type', 'if-none-match']
const DROPPED_RESPONSE_HEADERS = ['connection', 'keep-alive', 'transfer-encoding', 'set-cookie', 'location']
const RETRY_SECONDS = 10

/** `connection` is DSH's service of that name. Its web server authenticates no plugin's route by itself. */
export async function proxy(connection, service, request, response) {
  const rejection = connection.requestRejection(request)
  if (rejection) return refuse(request, response, rejection, 'Open this page through the address that DSH printed.')
  const { pathname, search } = new URL(request.url, 'http://dsh')
  const path = pathname.slice(PREFIX.length)
  // The page's relative addresses need the slash.
  if (!path) return void response.writeHead(308, { location: `.${PREFIX}/${search}` }).end()
  if (!PLAIN_PATH.test(path) || WITHHELD.test(path)) {
    return refuse(request, response, 404, 'This route is not served through DSH.')
  }
  try {
    // Only the page starts the service. Its polling would defeat the back-off.
    const address = await (path === '/' ? service.patiently(START_MS, () => service.ping()) : service.ping())
    await relay(address, path + search, request, response)
  } catch (error) {
    if (response.headersSent) response.destroy()
    else refuse(request, response, 503, error.message)
  }
}

async function relay(address, path, request, response) {
  if (response.destroyed) return
  const headers = headersOf(request, name => REQUEST_HEADERS.includes(name))
  // The service may refuse a body before its end. A connection that is closed then, on either side, loses the reason.
  const outgoing = open(address, request.method, path, { ...headers, connection: 'keep-alive' })
  response.on('close', () => {
    request.unpipe(outgoing).resume()
    outgoing.destroy()
  })
  const answer = await new Promise((resolve, reject) => {
    outgoing.on('response', resolve)
    outgoing.on('error', error => reject(new Error(`Xinhu's service broke off (${error.message}). Try again.`)))
    request.pipe(outgoing)
  })
  response.writeHead(answer.statusCode, headersOf(answer, name => !DROPPED_RESPONSE_HEADERS.includes(name)))
  await pipeline(answer, response)
}

function headersOf(message, keep) {
  return Object.fromEntries(Object.entries(message.headers).filter(([name]) => keep(name)))
}

// A person reads a frame's answer, and the dashboard's scripts read the others as they do the service's own.
function refuse(request, response, status, sentence) {
  const isPage = request.headers.accept?.includes('text/html')
  response.writeHead(status, {
    'content-type': isPage ? 'text/plain; charset=utf-8' : 'application/json',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    ...(isPage && status === 503 && { refresh: RETRY_SECONDS }),
  })
  response.end(isPage ? sentence : JSON.stringify({ error: sentence }))
}
