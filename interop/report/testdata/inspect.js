// inspect shows each view in a frame, and at the end leaves what it saw in an output element.
function inspect(views) {
  const frames = views.map((view) => {
    const frame = document.createElement("iframe");
    // A frame's prefers-color-scheme is its element's color-scheme.
    frame.style = `width: ${view.Width}px; height: 2000px; color-scheme: ${view.Scheme}`;
    frame.srcdoc = view.Page;
    return document.body.appendChild(frame);
  });
  onload = () => {
    const output = document.createElement("output");
    output.textContent = JSON.stringify(views.map((view, i) => ({ ...view, ...look(frames[i].contentDocument) })));
    document.body.replaceChildren(output);
  };
}

function look(page) {
  const all = (selector) => [...page.querySelectorAll(selector)];
  const drawn = (selector) => all(selector).filter((e) => e.getBoundingClientRect().width > 0).length;
  const withText = all("main *:not(svg *)").filter((e) => [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim()));
  return {
    Text: page.body.innerText,
    Title: page.title,
    Headings: all("h2").map((e) => e.textContent),
    Tags: [...new Set(all("*").map((e) => e.localName))],
    Dark: luminance(backgrounds(page.body)) < 0.5,
    Contrast: Math.min(...withText.map(contrast)),
    Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    Nodes: drawn(".graph rect"),
    Tasks: drawn(".lane i"),
  };
}

// backgrounds returns the colours behind an element, the furthest first.
function backgrounds(e) {
  return e ? [...backgrounds(e.parentElement), getComputedStyle(e).backgroundColor] : [];
}

// contrast and luminance are as WCAG 2 defines them.
function contrast(e) {
  const both = [luminance(backgrounds(e)), luminance([getComputedStyle(e).color])];
  return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
}

function luminance(layers) {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  for (const colour of layers) {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
  }
  const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
    .map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}
