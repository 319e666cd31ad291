// Forms that run an operation (`data-op`) or go to a view (`data-go`), and the line that says how it went.

import { call, scope, upload, words } from './api.js'
import { drafts } from './drawer.js'

const toast = document.querySelector('#toast')
let toastTimer

export function say(text, { failed = false, undo, seconds = 6 } = {}) {
  toast.className = failed ? 'failed' : ''
  toast.replaceChildren(text)
  if (undo) toast.append(Object.assign(document.createElement('button'), { textContent: words.undo, onclick: undo }))
  clearTimeout(toastTimer)
  toastTimer = setTimeout(() => toast.replaceChildren(), 1000 * (failed || undo ? 20 : seconds))
}

export const complain = error => say(`${words.failed} ${error.message}`, { failed: true })

function valuesOf(form) {
  const fields = [...form.elements].filter(field => field.name && (field.value || 'mayBeEmpty' in field.dataset))
  const typed = { checkbox: field => field.checked, number: field => field.valueAsNumber }
  const text = field => ('list' in field.dataset ? field.value.split(/[,，、]/).map(each => each.trim()).filter(Boolean) : field.value)
  return Object.fromEntries(fields.map(field => [field.name, typed[field.type]?.(field) ?? text(field)]))
}

async function run(form, changed) {
  const { op, done, undo, undoWith = '{}', settles } = form.dataset
  const values = { ...scope(), ...valuesOf(form) }
  const file = form.querySelector('[type=file]')?.files[0]
  const result = await (file ? upload(op, file, values) : call(op, values))
  const counted = name => (Array.isArray(result[name]) ? result[name].length : result[name])
  // A sentence in square brackets is left out when its count is zero.
  const outcome = done?.replace(/\[([^{\]]*\{(\w+)\}[^\]]*)\]/g, (_, sentence, name) => (counted(name) ? sentence : '')).replace(/\{(\w+)\}/g, (_, name) => counted(name)) ?? result.text
  const listed = name => (result[name]?.length ? [words[name], ...result[name].map(each => `• ${each}`)] : [])
  const remarks = [...listed('unreached'), ...listed('skipped'), ...(result.advice ?? []), ...(result.degraded ?? [])]
  drafts.delete(settles)
  const id = 'undoesResult' in form.dataset ? result.id : values.id
  const takeBack = async () => {
    await call(undo, { id, mind: values.mind, workspace: values.workspace, ...JSON.parse(undoWith) })
    await changed()
    say(words.undone)
  }
  await changed('closes' in form.dataset)
  say([outcome, ...remarks].join('\n'), { undo: undo && (() => takeBack().catch(complain)), seconds: remarks.length ? 30 : 6 })
}

export function handleForms(changed) {
  document.addEventListener('submit', async event => {
    event.preventDefault()
    const form = event.target
    if (form.dataset.go) return void (location.hash = `${form.dataset.go}?${new URLSearchParams(valuesOf(form))}`)
    if (form.ariaBusy === 'true') return
    form.ariaBusy = 'true'
    await run(form, changed).catch(error => {
      if ('atOnce' in form.dataset) form.reset()
      complain(error)
    })
    form.ariaBusy = null
  })
  document.addEventListener('change', ({ target }) => {
    if (target.form && target.closest('[data-at-once]')) target.form.requestSubmit()
  })
}
