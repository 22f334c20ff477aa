// Makes what is on the screen equal to fresh HTML by changing only what differs, so that the focus,
// the caret, open drawers and scroll positions stay. An element with a data-key is only ever itself.

export function patch(shown, html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  patchChildren(shown, template.content);
}

function patchChildren(shown, fresh) {
  let next = shown.firstChild;
  for (const child of [...fresh.childNodes]) {
    const isSame = (node) => node?.nodeName === child.nodeName && node.dataset?.key === child.dataset?.key;
    const match = child.dataset?.key ? [...shown.children].find(isSame) : isSame(next) && next;
    if (!match) {
      shown.insertBefore(child, next);
      continue;
    }
    next = removeUpTo(next, match).nextSibling;
    if (!match.isEqualNode(child)) patchNode(match, child);
  }
  removeUpTo(next, null);
}

function patchNode(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  patchChildren(shown, fresh);
}

function removeUpTo(node, end) {
  while (node !== end) {
    const gone = node;
    node = node.nextSibling;
    gone.remove();
  }
  return end;
}
