// The connection to the service: making it, remaking it, and never waiting for it longer than allowed.

import { lease, post } from './http.js'
import { launch } from './launcher.js'

export const START_MS = 10_000
const CALL_MS = 10_000
const CATCH_UP_MS = 120_000
const FIRST_RETRY_MS = 250
const LAST_RETRY_MS = 60_000
// A connection that lasts this long ends the back-off. A shorter one may be a crash loop.
const STEADY_MS = 30_000

/** Its message is fit for the user and the model. It is `refused` when trying again would not help. */
export class ServiceError extends Error {
  constructor(message, refused = false) {
    super(message)
    this.refused = refused
  }
}

export class Service {
  #config
  #traces
  #onConnect
  #connection
  #connecting
  #catchingUp
  #retryTimer
  #retryMs = FIRST_RETRY_MS
  #problem = 'the service is still starting'
  // Set when a wait runs out and cleared by the next answer, so that one hang is waited for only once.
  #stalled = false
  #closed = false

  constructor(config, traces, onConnect) {
    this.#config = config
    this.#traces = traces
    this.#onConnect = onConnect
  }

  /** A value that is new for each connection, and undefined without one. */
  get connection() {
    return this.#connection
  }

  /** Resolves when the attempt is over, whatever came of it. */
  async connect() {
    if (this.#connection || this.#closed) return
    clearTimeout(this.#retryTimer)
    await (this.#connecting ??= this.#establish()
      .catch(error => this.#retryLater(error.message))
      .finally(() => (this.#connecting = undefined)))
  }

  async call(operation, args, timeoutMs = CALL_MS) {
    const connection = this.#connection
    if (!connection) throw this.#unavailable()
    const answer = post(connection.address, operation, args, timeoutMs)
    const { status, body } = await answer.catch(error => this.#unanswered(connection, error))
    this.#stalled = false
    if (status === 200 && body) {
      this.#traces.recordRecovery()
      return body
    }
    const refused = status >= 400 && status < 500
    const problem = `the service answered ${operation} with status ${status}`
    // The service's own sentence may quote the request, so it is shown but not recorded.
    if (!(refused && ['call_tool', 'slash'].includes(operation))) this.#traces.recordFailure(problem)
    throw new ServiceError(body?.error ?? problem, refused)
  }

  /** Have the service store what earlier sessions left in DSH's logs. Never rejects: their markers stay. */
  async catchUp() {
    if (!this.#catchingUp && !this.#traces.hasBacklog()) return
    await (this.#catchingUp ??= this.call('dsh_catch_up', {}, CATCH_UP_MS)
      .catch(() => undefined)
      .finally(() => (this.#catchingUp = undefined)))
  }

  /** Resolves to the service's address once it shows a sign of life. */
  async ping() {
    const connection = this.#connection
    if (!connection) throw this.#unavailable()
    const probe = await lease(connection.address).catch(error => this.#unanswered(connection, error))
    probe.destroy()
    this.#stalled = false
    return connection.address
  }

  /** Wait up to `ms` for `work`, and not at all for a service that is known to be down or hanging. */
  async promptly(ms, work) {
    if (!this.#connection || this.#stalled) throw this.#unavailable()
    return this.#within(ms, work())
  }

  /** Wait up to `ms` for `work`, starting the service first if need be. */
  patiently(ms, work) {
    return this.#within(ms, this.connect().then(work))
  }

  close() {
    this.#closed = true
    clearTimeout(this.#retryTimer)
    this.#connection?.held.destroy()
  }

  async #within(ms, work) {
    let timer
    const expiry = new Promise((_, reject) => {
      timer = setTimeout(() => {
        this.#stalled = true
        this.#fail(`the service did not ${this.#connection ? 'answer' : 'start'} within ${ms / 1000} s`)
        reject(this.#unavailable())
      }, ms)
    })
    return Promise.race([work, expiry]).finally(() => clearTimeout(timer))
  }

  async #establish() {
    let address = await launch(this.#config)
    // An idle service may leave between being found and being leased.
    const held = await lease(address).catch(async () => lease((address = await launch(this.#config))))
    if (this.#closed) return void held.destroy()
    const connection = { address, held, since: Date.now() }
    held.on('close', () => this.#lose(connection, 'the service stopped'))
    this.#connection = connection
    this.#stalled = false
    this.#onConnect()
  }

  #unanswered(connection, error) {
    this.#lose(connection, `the service did not answer (${error.message})`)
    throw this.#unavailable()
  }

  #lose(connection, problem) {
    if (this.#connection !== connection) return
    this.#connection = undefined
    connection.held.destroy()
    if (Date.now() - connection.since > STEADY_MS) this.#retryMs = FIRST_RETRY_MS
    this.#retryLater(problem)
  }

  #retryLater(problem) {
    if (this.#closed) return
    this.#fail(problem)
    this.#retryTimer = setTimeout(() => this.connect(), this.#retryMs).unref()
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS)
  }

  #fail(problem) {
    this.#problem = problem
    this.#traces.recordFailure(problem)
  }

  #unavailable() {
    const problem = this.#problem.replace(/\.$/, '')
    return new ServiceError(`Xinhu's memory is unavailable: ${problem}. \`xinhu doctor\` says what to do.`)
  }
}
