// Running the optional model's jobs through DSH's own model and key, outside any turn.

import { randomUUID } from 'node:crypto'

const ANSWER_MS = 120_000

export class Jobs {
  #ctx
  #session
  #call
  #running = false
  #stopping = new AbortController()

  constructor(ctx, session, call) {
    this.#ctx = ctx
    this.#session = session
    this.#call = call
  }

  async run() {
    const route = this.#session.requestHeader()?.config
    if (this.#running || !route) return
    this.#running = true
    try {
      while (!this.#stopping.signal.aborted) {
        const { job } = await this.#call('job_take', {})
        if (!job) return
        const result = await this.#ask(route, job).catch(error => ({ failure: String(error.code ?? error.name) }))
        await this.#call('job_finish', { id: job.id, ...result })
        // The next would most likely fail too, and it can wait for the next turn.
        if (result.failure) return
      }
    } finally {
      this.#running = false
    }
  }

  stop() {
    this.#stopping.abort()
  }

  async #ask({ provider, model }, job) {
    const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: job.prompt }], source: { kind: 'xinhu' } }
    const stream = this.#ctx.get('llm').stream({
      provider,
      model: job.model || model,
      system: job.system,
      messages: [message],
      maxTokens: job.max_tokens,
      // Thinking can use up the whole answer's budget. Other providers name their efforts differently.
      ...(provider.startsWith('deepseek') && { reasoningEffort: 'off' }),
      signal: AbortSignal.any([this.#stopping.signal, AbortSignal.timeout(ANSWER_MS)]),
    })
    const result = { answer: '' }
    for await (const chunk of stream) {
      if (chunk.type === 'text-delta') result.answer += chunk.text
      if (chunk.type === 'usage') result.tokens = tokensOf(chunk.usage)
      // A failure can arrive without a throw. Its message may quote the prompt, so only its code is passed on.
      if (chunk.type === 'finish' && chunk.reason.failure) result.failure = String(chunk.reason.failure.code)
    }
    return { ...result, answer: result.answer.toWellFormed() }
  }
}

function tokensOf({ inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 }) {
  return inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens
}
