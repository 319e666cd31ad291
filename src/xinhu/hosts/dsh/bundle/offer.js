// What one agent is given: the stable text in its system prompt, and the service's tools.

// After DSH's persona line and before its guidance on tools.
const SECTION_ORDER = 10

export class Offer {
  #ctx
  #callTool
  #stable = ''
  #tools = []
  #removeSection
  #removeTools = []

  constructor(agentContext, callTool) {
    this.#ctx = agentContext
    this.#callTool = callTool
  }

  setStable(text) {
    this.#stable = text
    if (!text) {
      this.#removeSection?.()
      this.#removeSection = undefined
      return
    }
    // With interpolation, a `{{name}}` in a memory or a persona would fail every turn.
    const section = { name: 'xinhu', order: SECTION_ORDER, text: () => this.#stable, interpolate: false }
    this.#removeSection ??= this.#ctx.systemPrompt.section(section)
  }

  setTools(tools) {
    if (JSON.stringify(tools) === JSON.stringify(this.#tools)) return
    for (const remove of this.#removeTools.splice(0)) remove()
    this.#tools = tools
    for (const tool of tools) this.#removeTools.push(this.#register(tool))
  }

  /** Why the human must approve this call, or undefined. */
  approvalReason({ name, arguments: args }) {
    const approval = this.#tools.find(tool => tool.name === name)?.approval ?? {}
    if (Object.entries(approval).some(([argument, values]) => values.includes(args?.[argument]))) {
      return `Xinhu: allow ${name} ${JSON.stringify(args)}?`
    }
  }

  withdraw() {
    this.setStable('')
    this.setTools([])
  }

  #register({ name, description, parameters }) {
    return this.#ctx.tools.register({
      name,
      description,
      parameters,
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
      execute: (args, { signal }) => untilStopped(signal, () => this.#callTool(name, args)),
    })
  }
}

// DSH waits for a running tool even after the human has pressed Stop.
function untilStopped(signal, work) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const stop = () => reject(new Error('Stopped while Xinhu was working. The call may still take effect.'))
    signal.addEventListener('abort', stop)
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', stop))
  })
}
