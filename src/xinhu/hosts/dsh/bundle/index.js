// Xinhu inside DeepSeek Harness: a thin client of the local service.
//
// A throw in a hook ends the user's turn, and an unhandled rejection ends DSH, so everything here runs guarded.

import { randomUUID } from 'node:crypto'

import { runCommand } from './command.js'
import { humanText } from './events.js'
import { Link } from './link.js'
import { PREFIX, proxy } from './proxy.js'
import { Service } from './service.js'
import { Traces } from './traces.js'

export const name = 'xinhu'
export const inject = ['tools', 'systemPrompt']

export function apply(ctx, config) {
  const traces = new Traces(config.home)
  const links = new Map()
  const service = new Service(config, traces, () => {
    service.catchUp()
    announceWeb()
    for (const link of links.values()) link.syncSoon()
  })

  // dsh-pet has its routes on DSH's own port, which only this process knows.
  let web
  const announceWeb = () => web?.port && service.connection && service.call('dsh_web', { port: web.port }).catch(() => undefined)

  const guarded = async work => {
    try {
      return await work()
    } catch (error) {
      traces.recordFailure(`the bundle failed: ${error}`)
    }
  }
  const linkOf = agent => {
    if (!links.has(agent.id)) {
      const log = () => ctx.get('sessionPersistence')?.locate?.(agent.session.header)?.path
      links.set(agent.id, new Link(agent, service, traces, log))
    }
    return links.get(agent.id)
  }
  const release = id => {
    const link = links.get(id)
    links.delete(id)
    return link?.close()
  }

  ctx.on('agent/created', ({ agent }) => guarded(() => linkOf(agent).start()))
  ctx.on('agent/disposed', ({ agent }) => guarded(() => release(agent.id)))
  ctx.on('session/event', (session, event) => void guarded(() => links.get(session.id)?.observe(event)))
  ctx.on('agent/pre-step', async (step, next) => {
    const decision = await next()
    return (await guarded(() => withNote(linkOf(step.agent), step.messages, decision))) ?? decision
  })
  ctx.on('tools/pre-execute', async (call, next) => {
    const decision = await next()
    const reason = links.get(call.agent?.id)?.approvalReason(call)
    return reason && decision.kind === 'allow' ? { kind: 'ask', reason } : decision
  })
  ctx.inject(['commands'], scope => {
    scope.effect(() =>
      scope.commands.register({
        name,
        description: 'Xinhu memory · 心湖记忆',
        input: { hint: 'status | off | on | claim | release | recall QUERY | remember TEXT | forget ID' },
        handler: ({ agent, rawInput }) => runCommand(() => linkOf(agent), rawInput),
      }),
    )
  })
  ctx.inject(['webServer', 'connection'], scope => {
    const handler = (request, response) => proxy(scope.connection, service, request, response)
    scope.effect(() => scope.webServer.register({ kind: 'prefix', path: PREFIX, handler }))
    web = scope.webServer
    announceWeb()
  })
  ctx.effect(() => async () => {
    await Promise.all([...links.keys()].map(id => guarded(() => release(id))))
    await guarded(() => service.close())
  })
  service.connect()
}

async function withNote(link, messages, decision) {
  const said = messages.map(humanText).filter(Boolean).join('\n')
  const note = decision.kind === 'enter' && said && (await link.noteFor(said))
  if (!note) return decision
  const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: note }], source: { kind: name } }
  return { ...decision, messages: [...decision.messages, message] }
}
