// The `/xinhu` command. The service interprets the line; only a pause works without it.

import { pauseIn } from './events.js'

export async function runCommand(findLink, line) {
  const pause = pauseIn(line)
  try {
    return { kind: 'success', text: await findLink().slash(line, { patient: pause === undefined }) }
  } catch (error) {
    if (pause === undefined) return { kind: 'error', text: error.message }
    // DSH has already logged the command, and capture follows the log.
    const outcome = pause ? 'Xinhu stores nothing more from this session.' : 'Xinhu will store this session again.'
    return { kind: 'success', text: `${outcome} ${error.message}` }
  }
}
