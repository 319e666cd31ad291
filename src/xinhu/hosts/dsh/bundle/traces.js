// What the bundle writes into Xinhu's home, for Python's traces.py to read. Never any text of a conversation.

import { createHash, randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

export class Traces {
  #failureFile
  #pending
  #held = new Set()
  // An earlier process may have left a failure.
  #mayBeFailing = true

  constructor(home) {
    this.#failureFile = join(home, 'dsh-failure.json')
    this.#pending = join(home, 'pending')
  }

  recordFailure(problem) {
    this.#mayBeFailing = true
    attempt(() => write(this.#failureFile, { problem, at: new Date(), recovered: false }))
  }

  recordRecovery() {
    if (!this.#mayBeFailing) return
    this.#mayBeFailing = false
    attempt(() => {
      const failure = JSON.parse(readFileSync(this.#failureFile, 'utf8'))
      if (!failure.recovered) write(this.#failureFile, { ...failure, recovered: true })
    })
  }

  /** Whether some marker stands for events that this process will not deliver itself. */
  hasBacklog() {
    const names = attempt(() => readdirSync(this.#pending)) ?? []
    return names.some(name => name.startsWith('dsh-') && !this.#held.has(join(this.#pending, name)))
  }

  /**
   * A session's marker. Each span gets a new file, so that the service, having caught up on one span at another
   * host's request, cannot delete the record of a longer one.
   */
  marker(findLog) {
    let file
    const abandon = () => {
      this.#held.delete(file)
      file = undefined
    }
    const withdraw = () => {
      if (file) attempt(() => rmSync(file, { force: true }))
      abandon()
    }
    const place = (first, last) =>
      attempt(() => {
        const log = findLog()
        if (!log) return
        const next = join(this.#pending, `dsh-${randomUUID()}.json`)
        write(next, { log, first, last, at: new Date() })
        withdraw()
        this.#held.add((file = next))
      })
    return { place, withdraw, abandon }
  }

  /** Whether the service has yet to hear of a session's compaction. A file keeps that until the session is resumed. */
  compaction(session) {
    const file = join(this.#pending, `compacted-${createHash('sha256').update(session).digest('hex')}`)
    return {
      untold: existsSync(file),
      note() {
        this.untold = true
        attempt(() => write(file, { at: new Date() }))
      },
      clear() {
        this.untold = false
        attempt(() => rmSync(file, { force: true }))
      },
    }
  }
}

function write(file, fields) {
  const draft = join(dirname(file), `.${randomUUID()}`)
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, JSON.stringify(fields), { mode: 0o600 })
    renameSync(draft, file)
  } finally {
    rmSync(draft, { force: true })
  }
}

// With a full or read-only home there is nowhere left to report to, and the turn must go on.
function attempt(work) {
  try {
    return work()
  } catch {
    return undefined
  }
}
