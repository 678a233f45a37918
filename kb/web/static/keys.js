// "/" focuses search. It listens in the capture phase, since Datasette 1.0 wants the key for its own menu.
addEventListener(
  "keydown",
  (event) => {
    const box = document.getElementById("q");
    const typing = event.composedPath()[0].matches?.("input, textarea, select, [contenteditable]");
    if (event.key !== "/" || !box || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    box.focus();
    box.select();
  },
  true,
);

// After Back, a browser may show the page as it was left, with the next query in its box.
addEventListener("pageshow", (event) => event.persisted && document.getElementById("q")?.form.reset());
