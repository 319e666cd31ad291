// The service's HTTP interface. `agent: false` keeps a proxy that DSH is configured with out of loopback calls.

import { request } from 'node:http'

const LEASE_MS = 10_000

/** Resolves to `{status, body}`, and rejects when no whole answer arrives. */
export function post(address, operation, args, timeoutMs) {
  return new Promise((resolve, reject) => {
    const outgoing = send(address, 'POST', `/api/${operation}`, timeoutMs, reject)
    outgoing.on('response', response => {
      const chunks = []
      response.on('data', chunk => chunks.push(chunk))
      response.on('error', reject)
      response.on('end', () => resolve({ status: response.statusCode, body: parse(Buffer.concat(chunks)) }))
    })
    outgoing.end(JSON.stringify(args))
  })
}

/** Resolves to the open response. The service stays for as long as that does, and it closes when the service dies. */
export function lease(address) {
  return new Promise((resolve, reject) => {
    const outgoing = send(address, 'GET', '/lease', LEASE_MS, reject)
    outgoing.on('response', response => {
      response.on('error', reject)
      outgoing.setTimeout(0)
      if (response.statusCode === 200) return resolve(response.resume())
      response.destroy(new Error(`the service refused a lease with status ${response.statusCode}`))
    })
    outgoing.end()
  })
}

/** A request that carries the token. The caller writes its body and listens for its errors. */
export function open({ port, token }, method, path, given) {
  const headers = { ...given, authorization: `Bearer ${token}` }
  return request({ host: '127.0.0.1', port, method, path, headers, agent: false })
}

function send(address, method, path, timeout, onError) {
  const outgoing = open(address, method, path, { 'content-type': 'application/json' })
  outgoing.setTimeout(timeout, () => outgoing.destroy(new Error(`no answer in ${timeout / 1000} s`)))
  outgoing.on('error', onError)
  // Whoever waits for an answer holds a timer. A connection alone must not keep DSH from exiting.
  outgoing.on('socket', socket => socket.unref())
  return outgoing
}

function parse(bytes) {
  try {
    return JSON.parse(bytes.toString('utf8'))
  } catch {
    return undefined
  }
}
