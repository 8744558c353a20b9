// A chart whose vertical ticks are the names of a table's columns, which need more room than numbers do.

PANELS.columns = (panel, widget) => {
  const part = chart(panel, widget);
  part.node.classList.add("dslvm-columns");
  const longest = Math.max(...panel.yticks.map(([, name]) => name.length));
  part.node.style.paddingLeft = `${0.42 * longest + 0.8}em`;
  part.node.querySelector(".dslvm-area").style.cssText = `height: ${1.5 * panel.yticks.length}em`;
  return part;
};
