// The playground, as a visitor handles it. Each action waits until the page has dealt with it.

export function visitor(page) {
  const settled = async (action) => {
    await action;
    await page.waitForSelector('main[aria-busy="false"]');
  };
  const button = (scope, name) => page.locator(scope).getByRole("button", { name, exact: true });
  const press = (scope, name) => settled(button(scope, name).click());
  const field = (name) => page.locator(`#fields [name="${name}"]`);
  const reply = () => page.textContent("#reply");
  return {
    page,
    settled,
    button,
    press,
    field,
    reply,
    texts: (selector) => page.locator(selector).allTextContents(),
    shown: () => page.textContent("#file pre"),
    sent: async () => JSON.parse(await page.textContent("#json")).arguments,
    add: (name, content) => settled(page.setInputFiles("#upload", { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) })),
    async run(tool, args = {}) {
      await press("#tools", tool);
      for (const [name, value] of Object.entries(args)) await field(name).fill(value);
      await press("#call", "Run");
      return reply();
    },
    /** Whether the top of this element is in the window, with nothing over it. */
    sees: (selector) =>
      page.locator(selector).evaluate((target) => {
        const { left, top } = target.getClientRects()[0];
        return target.contains(target.ownerDocument.elementFromPoint(left + 8, top + 8));
      }),
  };
}
