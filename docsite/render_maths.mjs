// Render every formula of a built site in place. A broken one stops the build.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import katex from "katex";

const site = process.argv[2];
const FORMULA = /<(span|div) class="arithmatex">\\[([](.*?)\\[)\]]<\/\1>/gs;
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"' };

function render(_, tag, escaped) {
  const tex = escaped.replace(/&(lt|gt|amp|quot);/g, (entity) => ENTITIES[entity]);
  return katex.renderToString(tex, { displayMode: tag === "div", strict: "error" });
}

for (const name of readdirSync(site, { recursive: true })) {
  if (!name.endsWith(".html")) continue;
  const path = join(site, name);
  writeFileSync(path, readFileSync(path, "utf8").replace(FORMULA, render));
}

// Search results quote the text, where TeX would show raw.
const path = join(site, "search", "search_index.json");
if (existsSync(path)) {
  const index = JSON.parse(readFileSync(path, "utf8"));
  for (const entry of index.docs) entry.text = entry.text.replace(/\\\(.*?\\\)|\\\[.*?\\\]/gs, "…");
  writeFileSync(path, JSON.stringify(index));
}
