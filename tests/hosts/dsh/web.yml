# The web UI of DSH 0.2.1-rc.2's wheel does not start as shipped: it cannot resolve a package that it does contain.
- { id: office-to-pdf, disabled: true }
- id: workspace-controller
  disabled: !!js |
    (globalThis.__pickerFix ??= process.getBuiltinModule('node:module').registerHooks({ resolve: (name, context, next) =>
      name === '@deepseek-ai/dsh-host-directory-picker'
        ? { shortCircuit: true, url: `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${name}-browse/node_modules/${name}/lib/index.js` }
        : next(name, context) }), false)
