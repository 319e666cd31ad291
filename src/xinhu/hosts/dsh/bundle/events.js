// Which session events go to the service, and how much of each. Python's dsh_events.py gives them their meaning.

const MAX_TEXT_CHARS = 2_000_000
const MAX_OUTPUT_CHARS = 200_000
const OPENING_CHARS = 4_000
// As in Python's switch.py, but only with the slash.
const TYPED_SWITCH = /^\s*\/xinhu\s+(?:(off)(?![\w-])|on[ \t.!。！]*(?:\n|\r|$))/i

/** The text of a message that the human typed, else ''. */
export function humanText(message) {
  return message.source?.kind === 'user' ? textOf(message.content, MAX_TEXT_CHARS) : ''
}

/** True for the arguments of `/xinhu off`, false for those of `/xinhu on`, else undefined. */
export function pauseIn(line) {
  const word = /^\s*(off|on)(?:\s|$)/i.exec(line)?.[1]
  return word && word.toLowerCase() === 'off'
}

/** Like `pauseIn`, for an event. Without the web UI, DSH passes a command on as an ordinary message. */
export function pauseSetBy({ type, data }) {
  if (type === 'command/run' && data.name === 'xinhu') return pauseIn(data.args ?? '')
  if (type === 'user/message') {
    const typed = TYPED_SWITCH.exec(humanText(data))
    return typed ? Boolean(typed[1]) : undefined
  }
}

/** The event without what the service has no use for, or undefined if it has no use for the event. */
export function slim({ type, seq, time, data, surfaceOp }) {
  const rewritesHistory = typeof surfaceOp === 'object'
  const kept = !rewritesHistory && slimData(type, data)
  return kept ? { type, seq, time, data: kept } : undefined
}

function slimData(type, data) {
  switch (type) {
    case 'user/message':
      return humanText(data) && { source: { kind: 'user' }, content: blocks(humanText(data)) }
    case 'assistant/message': {
      const text = textOf(data.message.content, MAX_TEXT_CHARS)
      return text && { message: { content: blocks(text) } }
    }
    case 'tool/call':
      return { callId: data.callId, name: data.name, arguments: data.arguments.toWellFormed() }
    case 'tool/result': {
      const { toolCallId, isError, content } = data.message
      return { message: { toolCallId, isError, content: blocks(textOf(content, MAX_OUTPUT_CHARS)) } }
    }
    case 'command/run':
      return pauseSetBy({ type, data }) !== undefined && { name: data.name, args: data.args.toWellFormed() }
  }
}

function blocks(text) {
  return [{ type: 'text', text }]
}

function textOf(content, limit) {
  const texts = content.filter(block => block.type === 'text').map(block => block.text)
  return bounded(texts.join('\n'), limit).toWellFormed()
}

// Half of a key would slip past redaction: keep whole opening lines, and stop before a secret that spans several.
function bounded(text, limit) {
  if (text.length <= limit) return text
  const [opening] = text.slice(0, OPENING_CHARS).split(/PRIVATE KEY|<private>/i, 1)
  const exitCode = /\[exit code: -?\d+\]\s*$/.exec(text.slice(-40))
  return `${opening.slice(0, opening.lastIndexOf('\n') + 1)}…${exitCode ? `\n${exitCode[0]}` : ''}`
}
