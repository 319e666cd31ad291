// One DSH session as the service knows it.

import { Jobs } from './jobs.js'
import { Offer } from './offer.js'
import { Outbox } from './outbox.js'
import { ServiceError, START_MS } from './service.js'

// With DSH's own work around it, a turn then loses less than a second.
const TURN_MS = 900

export class Link {
  #service
  #traces
  #jobs
  #offer
  #outbox
  #compaction
  #where
  #parent
  #isSubagent
  // Undefined until the service has said. Events are kept meanwhile, since it may yet say yes.
  #present
  #openedOn
  #caughtUpOn
  #closed = false
  #syncing = Promise.resolve()

  constructor({ session, ctx }, service, traces, findLog) {
    const { id, cwd, origin, parentSession } = session.header
    this.#service = service
    this.#traces = traces
    this.#where = { session: id, workspace: cwd }
    this.#parent = parentSession
    this.#isSubagent = origin === 'subagent'
    this.#present = cwd ? undefined : false
    this.#offer = new Offer(ctx, (name, args) => this.#callTool(name, args))
    this.#jobs = new Jobs(ctx, session, (operation, args) => this.#call(operation, args))
    this.#outbox = new Outbox(traces.marker(findLog))
    this.#compaction = traces.compaction(id)
    if (cwd && !this.#isSubagent) this.#outbox.continueFrom(session.snapshotEvents())
  }

  async start() {
    const sync = () => this.#sync()
    // A subagent starts in the middle of its parent's turn.
    await orNothing(this.#isSubagent ? this.#service.promptly(TURN_MS, sync) : this.#service.patiently(START_MS, sync))
  }

  observe(event) {
    const compacted = event.type === 'compaction/end' && !event.data.error
    const captured = !this.#isSubagent && this.#outbox.add(event, this.#present !== false)
    if (compacted && this.#present !== false) this.#compaction.note()
    if (compacted || captured) this.syncSoon()
  }

  syncSoon() {
    this.#inBackground(this.#sync())
  }

  #inBackground(work) {
    orNothing(work).catch(error => this.#traces.recordFailure(`the bundle failed: ${error}`))
  }

  async noteFor(message) {
    if (this.#isSubagent || this.#present === false) return undefined
    const expires = Date.now() + TURN_MS
    const ask = async () => {
      await this.#sync()
      if (!this.#present || Date.now() > expires) return undefined
      const { stable, note } = await this.#call('context', { message, expires: expires / 1000 })
      if (this.#present && !this.#closed) this.#offer.setStable(stable)
      return note
    }
    return orNothing(this.#service.promptly(TURN_MS, ask))
  }

  approvalReason(call) {
    return this.#offer.approvalReason(call)
  }

  slash(line, { patient }) {
    if (!this.#where.workspace) throw new ServiceError('This session has no folder, so Xinhu is not present in it.')
    const run = () => this.#act('slash', { line: line.trim() })
    return patient ? this.#service.patiently(START_MS, run) : this.#service.promptly(TURN_MS, run)
  }

  async close() {
    this.#closed = true
    this.#jobs.stop()
    try {
      await orNothing(this.#service.promptly(TURN_MS, () => this.#sync()))
    } finally {
      this.#outbox.leaveToLog()
      this.#offer.withdraw()
    }
  }

  // A tool may take its time, but only in a service that is seen to be alive.
  async #callTool(name, args) {
    await this.#service.promptly(TURN_MS, () => this.#service.ping())
    const work = () => this.#act('call_tool', { name, arguments: args })
    return this.#service.promptly(START_MS, work).catch(error => {
      throw error.refused ? error : new ServiceError(`${error.message} The call may still take effect.`)
    })
  }

  // The service checks quotes against stored messages, so those go first. An action may change presence.
  async #act(operation, args) {
    await this.#sync()
    const { text } = await this.#call(operation, args)
    this.#openedOn = undefined
    await orNothing(this.#sync())
    return text
  }

  /** Bring the service up to date with this session, and the session with the service. One run at a time. */
  #sync() {
    const run = this.#syncing.then(() => this.#where.workspace && this.#syncNow())
    this.#syncing = run.catch(() => undefined)
    return run
  }

  async #syncNow() {
    const { connection } = this.#service
    if (!connection || this.#openedOn !== connection) await this.#open()
    if (!this.#isSubagent && this.#caughtUpOn !== connection) await this.#service.catchUp()
    this.#caughtUpOn = connection
    await this.#outbox.flush(async events => {
      if ((await this.#call('dsh_events', { events })).jobs) this.#inBackground(this.#jobs.run())
    })
    if (this.#compaction.untold && this.#present) {
      await this.#call('compacted', {})
      this.#compaction.clear()
      await this.#open()
    }
  }

  async #open() {
    const { connection } = this.#service
    const { present, stable, tools } = await this.#call('open_session', { parent: this.#parent })
    this.#openedOn = connection
    this.#present = present
    if (!present) this.#outbox.discard()
    if (this.#closed) return
    this.#offer.setStable(present ? stable : '')
    this.#offer.setTools(present ? tools : [])
  }

  #call(operation, args) {
    return this.#service.call(operation, { ...args, ...this.#where })
  }
}

// The service's failures are recorded where they happen, and the session goes on without its answer.
async function orNothing(work) {
  try {
    return await work
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error
  }
}
