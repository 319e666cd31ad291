// Adds workspaces to DSH's sidebar, as a person does with its folder picker.

export const name = 'web-workspaces'
export const inject = ['workspaceRegistry']

export async function apply(ctx, { folders }) {
  for (const folder of folders) await ctx.workspaceRegistry.create(folder)
}
