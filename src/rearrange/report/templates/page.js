function download(blob, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
}

async function save(figure, format) {
  const svg = figure.querySelector("svg");
  const name = `${figure.dataset.name}.${format}`;
  const text = new XMLSerializer().serializeToString(svg);
  if (format === "svg") return download(new Blob([text], { type: "image/svg+xml" }), name);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  const pixelsPerPoint = 300 / 72;
  canvas.width = svg.viewBox.baseVal.width * pixelsPerPoint;
  canvas.height = svg.viewBox.baseVal.height * pixelsPerPoint;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(blob, name));
}

for (const button of document.querySelectorAll("button[data-save]")) {
  button.onclick = () => save(button.closest("figure"), button.dataset.save);
}
for (const menu of document.querySelectorAll(".menu select")) {
  const figures = menu.closest(".menu").querySelectorAll("figure");
  menu.onchange = () => figures.forEach((each, at) => (each.hidden = at !== menu.selectedIndex));
}
