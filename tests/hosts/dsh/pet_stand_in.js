// Mounts a test's dsh-pet where the real one is: on DSH's own web server.

import { request } from 'node:http'

export const inject = ['webServer']

export function apply(ctx, config) {
  const handler = (incoming, outgoing) => {
    const options = { method: incoming.method, headers: incoming.headers }
    const relay = request(config.url + incoming.url, options, answer => answer.pipe(outgoing.writeHead(answer.statusCode)))
    incoming.pipe(relay.on('error', () => outgoing.destroy()))
  }
  ctx.effect(() => ctx.webServer.register({ kind: 'prefix', path: '/dsh-pet-7340', handler }))
}
