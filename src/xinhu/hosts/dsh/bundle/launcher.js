// Asking Python for the service's address. The launcher starts the service if none runs.

import { spawn } from 'node:child_process'
import { dirname } from 'node:path'

const LAUNCH_MS = 60_000

/** Resolves to `{port, token}`. */
export function launch({ python, home }) {
  return new Promise((resolve, reject) => {
    const child = spawn(python, ['-P', '-m', 'xinhu.hosts.launch'], {
      // On Windows a process locks its folder, which must not be the user's project.
      cwd: dirname(python),
      env: { ...process.env, XINHU_HOME: home, PYTHONIOENCODING: 'utf-8' },
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true,
    })
    child.on('error', error => reject(new Error(`${python} could not be started (${error.code})`)))
    child.unref()
    const timer = setTimeout(() => child.kill(), LAUNCH_MS).unref()
    const [output, complaint] = [child.stdout, child.stderr].map(lastLineOf)
    child.on('close', code => {
      clearTimeout(timer)
      try {
        const { port, token } = JSON.parse(output())
        resolve({ port, token })
      } catch {
        reject(new Error(complaint() || `the launcher gave no address (exit code ${code})`))
      }
    })
  })
}

function lastLineOf(stream) {
  let text = ''
  stream?.setEncoding('utf8')
  stream?.on('data', chunk => (text += chunk))
  stream?.on('error', () => stream.destroy())
  stream?.unref()
  return () => text.trim().split(/\r?\n/).at(-1)
}
