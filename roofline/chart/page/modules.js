// The tree of modules, each with its share of the GPU time. Choosing one leaves only its rows.

const inModule = (row, path) => !path || row.module === path || row.module.startsWith(`${path}.`);

function moduleTree() {
  const root = { path: "", children: new Map() };
  for (const row of state.rows) {
    if (!row.module || !known(row.share)) continue;
    let node = root;
    for (const name of row.module.split(".")) {
      const path = node === root ? name : `${node.path}.${name}`;
      if (!node.children.has(name)) node.children.set(name, { path, share: 0, children: new Map() });
      node = node.children.get(name);
      node.share += row.share;
    }
    node.hasRows = true;
  }
  return root;
}

function chooseModule(path) {
  state.module = state.module === path ? "" : path;
  for (const button of byId("modules").querySelectorAll("button"))
    button.setAttribute("aria-pressed", button.title === state.module);
  refresh();
}

function moduleLine(tag, node, parent) {
  const name = node.path.slice(parent.path ? parent.path.length + 1 : 0);
  const line = element(tag, "", { class: "module" });
  const button = element("button", name, { title: node.path, "aria-pressed": false });
  button.onclick = () => chooseModule(node.path);
  line.append(button, element("span", formatPercent(node.share), { class: "number" }));
  return line;
}

// A module that only wraps another shares a line with it. Branches are built when they open.
function moduleBranches(parent) {
  const nodes = [...parent.children.values()].sort((a, b) => b.share - a.share);
  return nodes.map((first) => {
    let node = first;
    while (node.children.size === 1 && !node.hasRows) [node] = node.children.values();
    if (!node.children.size) return moduleLine("div", node, parent);
    const branch = element("details");
    branch.append(moduleLine("summary", node, parent));
    branch.ontoggle = () => branch.children.length === 1 && branch.append(...moduleBranches(node));
    branch.open = nodes.length === 1;
    return branch;
  });
}

function buildModules() {
  const branches = moduleBranches(moduleTree());
  state.module = "";
  byId("modules").hidden = !branches.length;
  byId("modules").replaceChildren(element("h2", "Modules"), ...branches);
}
