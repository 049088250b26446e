// Gives each explorable figure its slider. Every step was computed in Python; this only draws.
for (const holder of document.querySelectorAll(".explorable")) {
  const figure = JSON.parse(holder.dataset.figure);
  const plot = document.createElement("div");
  const label = document.createElement("label");
  const slider = document.createElement("input");
  const reading = document.createElement("output");
  Object.assign(slider, { type: "range", min: 0, max: figure.steps.length - 1, value: 0 });
  label.append(figure.slider, slider);
  plot.className = "plot";
  holder.append(plot, label, reading);
  holder.classList.add("live");

  const axis = { fixedrange: true, automargin: true, showgrid: false, zeroline: false, showline: true };
  const draw = () => {
    const step = figure.steps[slider.value];
    reading.textContent = step.text;
    slider.setAttribute("aria-valuetext", step.text);
    const layout = {
      xaxis: { ...axis, ...figure.xaxis },
      yaxis: { ...axis, ...figure.yaxis },
      height: 360,
      margin: { l: 10, r: 10, t: 10, b: 10 },
      showlegend: true,
      legend: { orientation: "h", y: 1, yanchor: "bottom" },
    };
    Plotly.react(plot, step.traces, layout, { staticPlot: true, responsive: true });
  };
  slider.addEventListener("input", draw);
  draw();
}
