// Does for the tests what only DSH's web UI does for a person: run a slash command, or branch a session.

import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

export const name = 'web-stand-in'
export const inject = ['agents', 'commands', 'sessions']

export async function apply(ctx, config) {
  const actions = {
    async command({ session, line }) {
      const { result } = await ctx.commands.execute(ctx.agents.get(session), line, [], new AbortController().signal)
      return result
    },
    // The branch is closed again, because the SDK speaks only to sessions that it opened itself.
    async fork({ session, child }) {
      const parent = ctx.sessions.get(session)
      const seed = parent.snapshotEvents()
      const meta = { cwd: parent.header.cwd, parentSession: session, isSeeded: true }
      const agentOptions = { provider: 'deepseek-official', model: 'deepseek-flash' }
      const inheritedEventCount = seed.length
      const branch = await ctx.agents.create({ sessionId: child, seed, inheritedEventCount, meta, agentOptions })
      await ctx.sessions.flush(branch.agent.session)
      await branch.dispose()
      return {}
    },
    async flush({ session }) {
      await ctx.sessions.flush(ctx.sessions.get(session))
      return {}
    },
  }
  const server = createServer(async (request, response) => {
    const answer = json(request).then(actions[request.url.slice(1)])
    response.end(JSON.stringify(await answer.catch(error => ({ crashed: error.stack }))))
  })
  await new Promise(resolve => server.listen(0, '127.0.0.1', resolve))
  ctx.effect(() => () => void server.close())
  writeFileSync(config.portFile, String(server.address().port))
}
