# Small inputs that other extractors get wrong. Each stands for a kind of fault: fix the kind.
# `keeps`: each string occurs in the article's text. `drops`: none does. Language is `en` unless given.
# The sentences are made up.

- name: a measurement keeps its value and unit
  wikitext: "The pass lies at {{convert|1300|m|ft}} above the sea. The road is {{cvt|5|to|8|km}} long."
  keeps: ["lies at 1", "300 m", "The road is 5 to 8 k"]
  drops: ["at above", "is long", "{{", "|"]

- name: numbers and dates in templates stay
  wikitext: "The town had {{formatnum:12400}} people. {{As of|2014}}, it has a port. It was built {{circa|1450}} by monks."
  keeps: ["400 people", "As of 2014, it has a port.", "1450 by monks"]
  drops: ["had people"]

- name: wrappers show their text
  wikitext: "The word {{lang|fr|[[brume]]}} means mist to {{nowrap|old sailors}}. {{Nihongo|'''Kiri'''|霧|kiri}} is the same thing."
  keeps: ["The word brume means mist to old sailors.", "Kiri", "is the same thing."]
  drops: ["fr", "'''"]

- name: a pronunciation leaves no empty brackets
  wikitext: "'''Orvale''' ({{IPAc-en|ˈ|ɔːr|v|eɪ|l}} {{respell|OR|vayl}}) is a village. '''Ann Orr''' ({{IPAc-en|ɔːr}}; born 1901) lived there."
  keeps: ["Orvale is a village.", "Ann Orr (born 1901) lived there."]
  drops: ["()", "( )", "(;"]

- name: a sentence with an unknown template inside goes whole, and its neighbours stay
  wikitext: "The mill is old. It cost {{Some local currency|40|1890}} to build. It still turns."
  keeps: ["The mill is old.", "It still turns."]
  drops: ["cost to build"]

- name: notes and tags are silent, in mid-sentence too
  wikitext: "The mill is old,{{sfn|Orr|1990|p=4}} and it turns.{{citation needed|date=May 2020}} It grinds rye.{{Some unknown tag}} Nobody minds."
  keeps: ["The mill is old, and it turns.", "It grinds rye.", "Nobody minds."]
  drops: ["Orr", "2020"]

- name: templates nest
  wikitext: "{{Infobox mill|name={{lang|de|Mühle}}|size={{convert|3|m}}|note={{a|{{b|{{{1|x}}}}}}}}}\nThe mill turns."
  keeps: ["The mill turns."]
  drops: ["}", "Mühle", "note"]

- name: a quotation stays with its lead-in
  wikitext: "The miller wrote:\n{{blockquote|text=The wheel never rests.|author=A miller}}\nHe then retired."
  keeps: ["The wheel never rests.", "He then retired."]
  drops: ["text="]

- name: tables nest, and may be indented
  wikitext: "Before the table.\n:{| class=\"wikitable\"\n|-\n| colspan=\"2\" | outer\n{|\n| inner\n|}\n| tail\n|}\nAfter the table."
  keeps: ["Before the table.", "After the table."]
  drops: ["outer", "inner", "tail", "colspan", "|"]

- name: rows of a table that a template opened are not prose
  wikitext: "Results follow here.\n{{Results table start}}\n|-\n| style=\"color:red\" | 1990 || 14\n|}\nThe club then folded."
  keeps: ["The club then folded."]
  drops: ["style", "||", "|}"]

- name: references end at their own closing tag
  wikitext: "Rye is hardy.<ref name=\"a/b\">Orr,<br /> page four</ref> Oats are too.<ref name=c /> Barley is not.<REF>Lee</REF>"
  keeps: ["Rye is hardy. Oats are too. Barley is not."]
  drops: ["page four", "Lee", "ref"]

- name: a picture's caption may hold links
  wikitext: "[[File:Mill.jpg|thumb|200px|A [[mill]] by the [[river|water]]]]\nThe [[water mill|mill]]s turn. [[Category:Mills]] [[de:Mühle]]"
  keeps: ["The mills turn."]
  drops: ["thumb", "]]", "Category", "Mühle", "by the water"]

- name: links outside the wiki keep their label
  wikitext: "See [https://example.org/a?b=1 the register] for names.[https://example.org/c] Read [[Rye: A History]] too."
  keeps: ["See the register for names.", "Read Rye: A History too."]
  drops: ["http"]

- name: entities are decoded once, and a less-than sign is text
  wikitext: "Salt&nbsp;is cheap &ndash; when x < 3 and y > 2. Write &amp;lt; in a page. <templatestyles src=\"a.css\" />It is so."
  keeps: ["is cheap – when x < 3 and y > 2.", "Write &lt; in a page.", "It is so."]
  drops: ["&nbsp;", "templatestyles"]

- name: a line break parts words
  wikitext: "The sign read north<br>south in red. It gave 10<sup>3</sup> reasons."
  keeps: ["north", "south in red."]
  drops: ["northsouth", "103"]

- name: comments and nowiki hide markup
  wikitext: "One is here.<!-- {{ never closed [[ --> Type <nowiki>{{x}}</nowiki> to see it. Two is here."
  keeps: ["One is here.", "Type {{x}} to see it.", "Two is here."]
  drops: ["never closed"]

- name: a formula leaves no hole and no placeholder
  wikitext: "Circles are round. The area is <math>\\pi r^{2}</math> for each one. Squares are not."
  keeps: ["Circles are round.", "Squares are not."]
  drops: ["is for each", "formula_", "\\pi"]

- name: markup left open costs its paragraph at most
  wikitext: "The first part is fine.\n\nHere {{lang|fr|is a slip and [[another.\n\nThe last part is fine."
  keeps: ["The first part is fine.", "The last part is fine."]
  drops: ["{{", "[["]

- name: short words, digits and apostrophes stay
  wikitext: "__NOTOC__\n== A heading ==\nI saw a 3D printer in ''Ann'''s shop in the U.S. in 1999."
  keeps: ["I saw a 3D printer in Ann's shop in the U.S. in 1999."]
  drops: ["==", "NOTOC"]

- name: converter braces are text in English
  wikitext: "The salt 2-{[amino]methyl}-phenol is bitter."
  keeps: ["2-{[amino]methyl}-phenol"]
  drops: []

- name: converter braces are markup in Chinese
  language: zh
  wikitext: "这个-{zh-hans:软件;zh-hant:軟體}-很好用。他叫-{张三}-。"
  keeps: ["这个软件很好用。", "他叫张三。"]
  drops: ["zh-han", "-{"]
