// The keyboard's shortcuts, and the keys that a control with the focus keeps for itself.

/** @typedef {{togglePlay: () => void, step: (direction: 1 | -1) => void, fit: () => void}} Shortcuts */

/**
 * A control that was clicked still has the focus, but the user is not working it with the keyboard. So only some
 * controls keep a key `always`, and others do so when they were `tabbed` to.
 * @typedef {{action: () => void, always: string, tabbed: string}} Binding
 */

/** @param {Shortcuts} shortcuts */
export function listenToKeys({ togglePlay, step, fit }) {
  const arrows = { always: '#filter, #crowd, #count, #tabs input', tabbed: '.segments input' };
  /** @type {Record<string, Binding | undefined>} */
  const bindings = {
    ' ': { action: togglePlay, always: '#filter', tabbed: 'button, select, [type=checkbox]' },
    ArrowLeft: { action: () => step(-1), ...arrows },
    ArrowRight: { action: () => step(1), ...arrows },
    f: { action: fit, always: '#filter', tabbed: 'select' },
  };
  let wasClicked = false;
  document.addEventListener('pointerdown', () => (wasClicked = true));
  document.addEventListener('keydown', (event) => {
    if (event.key === 'Tab') wasClicked = false;
    const binding = bindings[event.key];
    if (!binding || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.activeElement?.matches(wasClicked ? binding.always : `${binding.always}, ${binding.tabbed}`)) return;
    event.preventDefault();
    binding.action();
  });
}
