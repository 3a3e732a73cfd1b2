// The keyboard's place is not lost when the element that has it is removed.

/** Moves the focus to the nearest card or page that is left, where it would fall to the body. */
export function keepFocusInPlace() {
  let focused: HTMLElement | undefined;
  let around: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    const path = event.composedPath().filter((target) => target instanceof HTMLElement);
    focused = path[0];
    around = path.filter((element) => element.matches("section, main"));
  });
  new MutationObserver(() => {
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    const heir = around.find((element) => element.isConnected);
    heir?.setAttribute("tabindex", "-1");
    heir?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
