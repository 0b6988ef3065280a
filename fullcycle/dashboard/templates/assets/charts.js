// Draws each chart from the figure in its element, in the colours of the present theme.

const ownAddress = document.currentScript.src;
let plotlyLoaded;

// Only a page with a chart needs plotly.js. The report carries it, packed to a third of its size.
async function loadPlotly() {
  const packed = document.getElementById("plotly");
  const script = document.createElement("script");
  if (!packed) {
    script.src = ownAddress.replace("dashboard.js", "plotly.js");
    return new Promise((resolve) => document.head.appendChild(script).addEventListener("load", resolve));
  }
  const { body } = await fetch(`data:application/gzip;base64,${packed.textContent}`);
  const stream = body.pipeThrough(new DecompressionStream("gzip"));
  script.text = await new Response(stream).text();
  document.head.append(script);
}

function colour(variable) {
  const probe = document.head.appendChild(document.createElement("meta"));
  probe.style.color = `var(${variable})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

function coloured(key, value) {
  if (!/color(scale)?$/.test(key)) return value;
  const resolve = (part) =>
    Array.isArray(part) ? part.map(resolve) : typeof part === "string" ? colour(part) : part;
  return resolve(value);
}

function themed(layout, traces) {
  const axis = (own) => ({
    automargin: true,
    fixedrange: true,
    zeroline: false,
    ticks: "",
    gridcolor: colour("--line"),
    ticklabelstandoff: 6,
    ...own,
    title: { ...own.title, standoff: 10, font: { size: 12 } },
  });
  const listed = traces.filter((trace) => trace.name && trace.showlegend !== false);
  return {
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("--muted") },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { l: 8, r: 24, t: 20, b: 8 },
    barcornerradius: 3,
    bargroupgap: 0.06,
    dragmode: false,
    showlegend: listed.length > 1,
    legend: { orientation: "h", x: 0, xref: "container", y: 1, yref: "container", yanchor: "top" },
    hoverlabel: { bgcolor: colour("--card"), bordercolor: colour("--edge"), font: { color: colour("--ink") } },
  };
}

const resizing = new ResizeObserver((changes) => {
  for (const { target, contentRect } of changes) {
    if (!target.isConnected) resizing.unobserve(target);
    else if (Math.abs(target.drawnWidth - contentRect.width) > 1) draw(target);
  }
});

async function draw(plot) {
  const { data, layout } = JSON.parse(plot.dataset.figure, coloured);
  plot.drawnWidth = plot.clientWidth;
  const sized = { ...themed(layout, data), width: plot.clientWidth, height: plot.clientHeight };
  await Plotly.newPlot(plot, data, sized, { displayModeBar: false });
  plot.on("plotly_click", ({ points: [cell] }) => openCell(cell));
  resizing.observe(plot);
}

// A cell of the drift map opens into its column's reference against current.
function openCell({ data: { meta }, pointNumber }) {
  const form = document.querySelector("[data-drift]");
  if (!meta || !form) return;
  const [y, x] = pointNumber;
  const column = new DOMParser().parseFromString(meta.columns[y], "text/html").body.textContent;
  const query = new URLSearchParams({ range: form.elements.range.value, column, window: meta.windows[x] });
  location.assign(`/monitoring?${query}#drift`);
}

async function drawAll() {
  for (const plot of document.querySelectorAll(".plot")) {
    await (plotlyLoaded ??= loadPlotly());
    if (plot.isConnected) await draw(plot);
  }
  document.documentElement.dataset.drawn = "";
}

addEventListener("DOMContentLoaded", drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
