// The half that runs in DSH's web page: a sidebar panel and a settings page, each a frame of the dashboard.

window.__ModuleLoader__.load({
  id: 'xinhu',
  factory(require) {
    const { createElement: h, useMemo, useRef, useSyncExternalStore } = require('react')

    // Relative, because DSH may be served under a path, or from its desktop app's own scheme.
    const PAGE = 'xinhu/'
    const LABELS = { en: 'Xinhu', zh: '心湖' }
    const FRAME_STYLE = { display: 'block', flex: 1, width: '100%', height: '100%', minHeight: 0, border: 0 }
    const CARD_STYLE = { ...FRAME_STYLE, borderRadius: 12 }

    const languageOf = ctx => (ctx.locale.getSnapshot().active.startsWith('zh') ? 'zh' : 'en')

    function queryOf(ctx) {
      const sessions = Object.values(ctx.sessions.list.getSnapshot().byId)
      const workspace = sessions.find(session => session.retainedBy?.mainView)?.cwd
      const theme = ctx.theme.getTheme().active.colorScheme
      return String(new URLSearchParams({ lang: languageOf(ctx), theme, ...(workspace && { workspace }) }))
    }

    function frameOf(ctx, firstView, style) {
      const subscribe = changed => {
        const stops = [ctx.locale, ctx.sessions.list].map(source => source.subscribe(changed))
        stops.push(ctx.on('theme/change', changed))
        return () => stops.forEach(stop => stop())
      }
      return function Dashboard() {
        const frame = useRef(), view = useRef(firstView)
        const query = useSyncExternalStore(subscribe, () => queryOf(ctx))
        const src = useMemo(() => {
          // A frame that is still loading has no address yet.
          view.current = frame.current?.contentDocument?.location.hash || view.current
          return `${PAGE}?${query}${view.current}`
        }, [query])
        // A new `src` on the same element would add a step to the browser's history.
        return h('iframe', { key: query, ref: frame, src, title: LABELS[languageOf(ctx)], style })
      }
    }

    function Ripples({ size = 16 }) {
      const ring = (r, opacity) => h('circle', { cx: 8, cy: 8, r, opacity })
      return h(
        'svg',
        { width: size, height: size, viewBox: '0 0 16 16', fill: 'none', stroke: 'currentColor', 'aria-hidden': true },
        h('circle', { cx: 8, cy: 8, r: 1.4, fill: 'currentColor', stroke: 'none' }),
        ring(4, 1),
        ring(6.9, 0.55),
      )
    }

    function addEntries(ctx) {
      const label = () => LABELS[languageOf(ctx)]
      const add = (entry, component) => ctx.slots.inject(entry.name, () => ctx.slots.register(entry, component))
      add({ name: 'main', key: 'xinhu' }, frameOf(ctx, '#lake', FRAME_STYLE))
      add({ name: 'sidebar.panellist', id: 'xinhu', order: 50, label }, Ripples)
      add({ name: 'settings.section', id: 'xinhu', order: 90, label }, frameOf(ctx, '#settings', CARD_STYLE))
    }

    // Any other failure keeps the entries, whose frames then say what is wrong.
    const isSwitchedOff = () => fetch(PAGE).then(response => response.status === 404, () => false)

    return {
      apply(ctx) {
        // Neither a slow service nor a DSH without one of these may hold up DSH's own page.
        isSwitchedOff().then(off => off || ctx.inject(['slots', 'locale', 'theme', 'sessions'], addEntries))
      },
    }
  },
})
