// One session's events on their way to the service, in order.
//
// They are held in memory only, because they are not redacted yet. For as long as any is unacknowledged, a marker
// on disk says where in DSH's own log to find them.

import { pauseSetBy, slim } from './events.js'

// At three bytes a character this stays well under the service's limit on a body.
const BATCH_CHARS = 4_000_000

export class Outbox {
  #marker
  #paused = false
  #openCalls = new Map()
  // A parcel is the events of one message: the service needs a tool's call and its result together.
  #parcels = []

  constructor(marker) {
    this.#marker = marker
  }

  /** Keep up a pause from before a resume or a fork. */
  continueFrom(history) {
    const last = history.findLast(event => pauseSetBy(event) !== undefined)
    if (last && pauseSetBy(last)) this.add(last)
  }

  /** Returns whether there is something new to send. Unless `wanted`, only a pause is taken note of. */
  add(raw, wanted = true) {
    const pause = pauseSetBy(raw)
    if (pause !== undefined) {
      this.#paused = pause
      this.#openCalls.clear()
    }
    const event = wanted && (pause !== undefined || !this.#paused) && slim(raw)
    const events = event && this.#pair(event)
    if (!events) return false
    this.#parcels.push({ events, seq: event.seq, chars: JSON.stringify(events).length })
    this.#mark()
    return true
  }

  async flush(send) {
    while (this.#parcels.length) {
      const batch = this.#nextBatch()
      try {
        await send(batch.flatMap(parcel => parcel.events))
      } catch (error) {
        if (!error.refused) throw error
        return this.leaveToLog()
      }
      this.#parcels = this.#parcels.filter(parcel => !batch.includes(parcel))
      this.#mark()
    }
  }

  discard() {
    this.#parcels = []
    this.#mark()
  }

  leaveToLog() {
    this.#parcels = []
    this.#marker.abandon()
  }

  #pair(event) {
    if (event.type === 'tool/call') return void this.#openCalls.set(event.data.callId, event)
    if (event.type !== 'tool/result') return [event]
    const id = event.data.message.toolCallId
    const call = this.#openCalls.get(id)
    this.#openCalls.delete(id)
    return call && [call, event]
  }

  #nextBatch() {
    let chars = 0
    return this.#parcels.filter((parcel, index) => (chars += parcel.chars) <= BATCH_CHARS || index === 0)
  }

  #mark() {
    if (this.#parcels.length) this.#marker.place(this.#parcels[0].seq, this.#parcels.at(-1).seq)
    else this.#marker.withdraw()
  }
}
