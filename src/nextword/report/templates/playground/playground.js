// Text reaches the page only as text nodes and properties, never as markup.
const SHOWN = 5, MOST_BITS = 20;
// Predictions read only the end of a long text, so that a key always takes as long.
const CONTEXT = 400;
// Scripts that put no space between words.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]$/u;

const models = await (await fetch("api/models")).json();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shaded(made, share) {
  made.style.setProperty("--share", `${100 * Math.min(Math.max(share, 0), 1)}%`);
  return made;
}

const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const option = (value) => element("option", { value }, value);

async function post(path, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error("The playground has stopped: run `nextword serve` again.");
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({ detail: response.statusText }))).detail);
  return response;
}

async function ask(verb, question) {
  return verb === "predict" ? predict(question) : (await post(verb, question)).json();
}

// A request costs more than a small model's answer, so the questions of one key share one.
const waiting = [];

function predict(question) {
  if (!waiting.length) queueMicrotask(() => predictAll(waiting.splice(0)));
  return new Promise((resolve, reject) => waiting.push({ question, resolve, reject }));
}

async function predictAll(asked) {
  let failure = new Error("The model gave no answer: see what `nextword serve` has printed.");
  try {
    const response = await post("predictions", { questions: asked.map((own) => own.question) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const { question, answer, detail } of lines.map((line) => JSON.parse(line))) {
        if (answer) asked[question].resolve(answer);
        else asked[question].reject(new Error(detail));
      }
    }
  } catch (error) {
    failure = error;
  }
  asked.forEach((own) => own.reject(failure)); // a settled promise ignores it
}

// Runs `work` once at a time. Keys that come meanwhile cause one more run, on the latest text.
function inTurn(work) {
  let running = false, again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}

// Shows the verb's section if a model answers it. `start` gets its fields by name.
function section(verb, start) {
  const able = models.filter((model) => model.answers.includes(verb)), root = document.getElementById(verb);
  if (!able.length) return;
  root.hidden = false;
  document.querySelector("nav").append(element("a", { href: `#${verb}` }, root.querySelector("h2").textContent));
  const fields = Object.fromEntries([...root.querySelectorAll("[name]")].map((field) => [field.name, field]));
  fields.model?.append(...able.map((model) => option(model.name)));
  const updates = start(fields, able, root), update = () => updates.forEach((run) => run());
  root.addEventListener("input", update);
  update();
}

// A model's list of answers. `question` gives nothing while there is nothing to ask.
function card(root, verb, model, question, show) {
  const list = element("ol"), problem = element("div", { className: "problem", role: "status" });
  const title = model ? [element("h3", { title: model.about }, model.name)] : [];
  const box = element("div", { className: "card", hidden: true }, ...title, list, problem);
  root.querySelector(".answers").append(box);
  return inTurn(async () => {
    const asked = question();
    let rows = [], note = "";
    try {
      if (asked) rows = await ask(verb, { model: model?.name, k: SHOWN, ...asked });
      if (!rows.length) note = "Nothing fits.";
    } catch (error) {
      note = error.message;
    }
    list.replaceChildren(...rows.map(show));
    problem.textContent = note;
    box.hidden = !asked;
  });
}

function answer(text, figure, share, pick, ...more) {
  const line = element(pick ? "button" : "div", { className: "bar", onclick: pick }, element("bdi", {}, text), element("small", {}, figure));
  return element("li", {}, shaded(line, share), ...more);
}

function fill(field, value) {
  field.value = value;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

section("predict", ({ text }, able, root) => {
  const begun = () => (UNSPACED.test(text.value) ? "" : text.value.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’-]*$/u)?.[0] ?? "");
  const question = () => ({ text: text.value.slice(-CONTEXT).toWellFormed(), partial: begun() !== "" });
  const enter = (word) => {
    const kept = text.value.slice(0, text.value.length - begun().length);
    const before = /^[.,;:!?)]$/.test(word) ? kept.trimEnd() : kept.replace(/[.,;:!?)]$/, "$& ");
    fill(text, before + word + (UNSPACED.test(word) ? "" : " "));
  };
  const show = ({ word, probability }) => answer(word, percent(probability), probability, () => enter(word));
  return able.map((model) => card(root, "predict", model, question, show));
});

section("score", ({ text, model }, able, root) => {
  const coloured = root.querySelector("#coloured"), status = root.querySelector("[role=status]");
  const paint = ({ before, text: typed, bits, unknown }) => {
    const title = `${bits.toFixed(1)} bits: a chance of 1 in ${(2 ** bits).toLocaleString("en", { maximumSignificantDigits: 2 })}`;
    return [before, shaded(element("span", { className: unknown ? "surprise unknown" : "surprise", title }, typed), bits / MOST_BITS)];
  };
  return [inTurn(async () => {
    const typed = text.value.toWellFormed();
    try {
      const words = typed.trim() ? await ask("score", { model: model.value, text: typed }) : [];
      const shown = words.reduce((length, word) => length + word.before.length + word.text.length, 0);
      const mean = words.reduce((sum, word) => sum + word.bits, 0) / words.length;
      coloured.replaceChildren(...words.flatMap(paint), words.length ? typed.slice(shown) : "");
      status.textContent = words.length ? `${mean.toFixed(1)} bits a token, on average. Each bit halves a word's chance.` : "";
    } catch (error) {
      coloured.replaceChildren();
      status.textContent = error.message;
    }
  })];
});

section("similar", ({ word }, able, root) => {
  const question = () => word.value.trim() && { word: word.value.trim() };
  const show = (row) => answer(row.word, row.similarity.toFixed(2), row.similarity, () => fill(word, row.word));
  return able.map((model) => card(root, "similar", model, question, show));
});

section("guess", ({ sentences, model }, able, root) => {
  const question = () => sentences.value.includes("__") && { model: model.value, k: 10, sentences: sentences.value.trim().split("\n") };
  return [card(root, "guess", null, question, (row) => answer(row.word, percent(row.probability), row.probability))];
});

section("complete", (fields, able, root) => {
  const { entity, relation, heads } = fields, value = (field) => field.value.trim();
  ({ entity: entity.value, relation: relation.value } = able[0].example);
  root.querySelector("#relations").append(...[...new Set(able.flatMap((model) => model.relations))].map(option));
  // Models of one graph have the same relations, so one of them is asked for names.
  const graphs = [...new Map(able.map((model) => [model.relations.join("\n"), model])).values()];
  const offerNames = inTurn(async () => {
    const asked = graphs.map((model) => ask("names", { model: model.name, text: value(entity) }).catch(() => []));
    root.querySelector("#entities").replaceChildren(...[...new Set((await Promise.all(asked)).flat())].map(option));
  });
  const show = (row) => {
    const name = heads.checked ? row.head : row.tail, figure = (row.known ? "known · " : "") + percent(row.probability);
    return answer(name, figure, row.probability, () => fill(entity, name), ...(row.reason ? [element("p", { dir: "auto" }, row.reason)] : []));
  };
  const question = (model) => () => {
    const elsewhere = !model.relations.includes(value(relation)) && able.some((other) => other.relations.includes(value(relation)));
    return value(entity) && value(relation) && !elsewhere && { entity: value(entity), relation: value(relation), heads: heads.checked, new: fields.new.checked };
  };
  return [offerNames, ...able.map((model) => card(root, "complete", model, question(model), show))];
});
