// A text area in which a tab can be typed and seen.
import { button, element, visible } from "./dom.js";

export function textBox(area: HTMLTextAreaElement): HTMLElement {
  // A text area cannot mark its characters, so a copy of its text lies over it, unseen but for the marks. It also sets the height.
  const marks = element("pre", { ariaHidden: "true" });
  const draw = () => marks.replaceChildren(...visible(`${area.value} `));
  area.rows = 1;
  area.addEventListener("input", draw);
  draw();

  function typeTab(): void {
    area.focus();
    // The one way to insert text that Ctrl+Z can take back.
    document.execCommand("insertText", false, "\t");
  }
  let lastKey = "";
  area.onkeydown = (event) => {
    if (event.key === "Tab" && !event.shiftKey && lastKey !== "Escape") {
      event.preventDefault();
      typeTab();
    }
    lastKey = event.key;
  };
  // A phone has no Tab key.
  const key = Object.assign(button(typeTab, false, "⇥"), { title: "Type a tab", ariaLabel: "Type a tab", tabIndex: -1 });
  return element("div", { className: "text-box" }, element("div", {}, area, marks), key);
}
