# For each language, pairs of wikitext and the whole of its text. The sentences are made up.
en:
  # Measurements, numbers and dates
  - ["It is {{convert|6|ft|1|in|m}} tall.", "It is 6 feet 1 inch tall."]
  - ["A {{convert|10|mi|km|adj=on}} road.", "A 10-mile road."]
  - ["A {{convert|10|mi|km|adj=mid|-long}} road.", "A 10-mile-long road."]
  - ["It has {{convert|2.5|e6km2|abbr=on}} at {{cvt|-3|-|4|C}}.", "It has 2.5 million km² at -3–4 °C."]
  - ["Fine. It is {{convert|tall}} now.", "Fine."]
  - ["It is {{val|6.2|0.1|e=18|u=m2}} in all.", "It is 6.2 ± 0.1×10¹⁸ m² in all."]
  - ["It was so {{as of|2020|5|lc=y}}, {{As of|2019|since=y|lc=y}}.", "It was so as of May 2020, since 2019."]
  - ["Born on {{birth date|1901|03|07}}, she had {{US$|4000}}.", "Born on 7 March 1901, she had US$4,000."]
  - ["'''{{PAGENAME}}''' is {{frac|1|2}} of H<sub>2</sub>O.", "Orvale is 1/2 of H2O."]
  # Arguments
  - ["A {{nowrap|1=x = [[y|z]]}} and {{lang|fr|a{{=}}b}}.", "A x = z and a=b."]
  - ["''{{lang|fr|''mot''}}'' and ''Ann''{{'s}} {{Template:Small|cat}}.", "mot and Ann's cat."]
  - ["{{{1|x}}} is gone. Fine.", "Fine."]
  # Brackets and commas
  - ["Orr (born 1901; {{IPAc-en|ɔːr}}) sang.", "Orr (born 1901) sang."]
  - ["Orr (pronounced {{IPA|/ɔːr/}} or {{respell|OR}}), a miller.", "Orr, a miller."]
  - ["Orr ({{lang-fr|Or}}, French: {{IPA|fr|ɔʁ}}; 1901–1950) sang.", "Orr (Or; 1901–1950) sang."]
  - ["'''Orr''' {{IPAc-en|ɔːr}} is a name.", "Orr is a name."]
  - ["The sound {{IPA|[ʔ]}} is rare. It is said {{IPAc-en|ɔːr}} here.", "The sound [ʔ] is rare."]
  - ["Rye <ref>a</ref> , oats (<ref>b</ref>) and f() grow <ref>c</ref>.", "Rye, oats and f() grow."]
  - ["In ''rye'' it is {{IPA|/aɪ/}}, in ''oat'' {{IPA|/oʊ/}}.", "In rye it is /aɪ/, in oat /oʊ/."]
  # Holes
  - ["Old. {{Ship name|Ann}} sank. {{Unknown}} New. {{Unknown|1}}, too.", "Old. New."]
  - ["It lay by St. {{Saint|Ann}} Church. Fine.", "Fine."]
  - ["Old. It is\n:<math>x</math>\nwhere x grows. New.", "Old.\nNew."]
  - ["Old. It cost\n{{Coin|40}}\nto build. New.", "Old.\nNew."]
  - ["{{Unknown box|a}}\neBay sells rye\n{{Unknown box}}", "eBay sells rye"]
  - ["Old. It gives 2<sup>n + 1</sup> ways. The 19<sup>th</sup> fails.<sup>[1]</sup>", "Old. The 19th fails."]
  # Blocks
  - ["One line\n<!-- a -->\nand the next.\n\nAnother.", "One line and the next.\nAnother."]
  - ["Grains:\n* rye<div>x</div>\n# oats\n; a : b\n:''See rye.''\n code()\nEnd.", "Grains:\nEnd."]
  - ["Grains\n* rye\n;Oats\n:They grow in the north, where little else will.", "They grow in the north, where little else will."]
  - ["'''A false heading'''\n\nText.\n\n[[Rye]] · [[Oats]]", "Text."]
  - ["A.<table><tr><td>cell\nmore</td></tr></table>B.<ul><li>item</li></ul>C.", "A.\nB.\nC."]
  - ["{{Table start}}\n| cell\nmore of it\n|-\n| last\n|}\nEnd.", "End."]
  - ["{|\n| never closed\n\nText.\n== Next ==\nMore.\n{{Start}}\n|}", "Text.\nMore."]
  - ["Old.<ref>never closed\n\nNew.<ref>c</ref> End.", "Old.\nNew. End."]
  - ["A.\n<gallery>\nx.jpg|Caption.\n</gallery>\nB.", "A.\nB."]
  - ["Old. A <math>slip\n\nNew.\n\nAn <math>x</math> goes.<ref name=a / > End.<ref>b</ref>", "Old.\nNew.\nEnd."]
  - ["It is old\n<ref>a</ref>\nand turns.\n[[File:a.png]]\nNew.", "It is old and turns.\nNew."]
  - ["Old.\n &nbsp;\n \u00A0\nNew.", "Old.\nNew."]
  # Links
  - ["[[Abbild:x.JPG|a [http://b c]]]A [[wikt:rye]], [[:fr:Seigle|b]] and [[c (d)|]].", "A rye, b and c."]
  - ["[[File:a.png|b\nc [[d|e]]]]Text [[:Category:Rye]].", "Text Category:Rye."]
  - ["Call __init__ on a&#x20;b&shy;c &copy AT&T.", "Call __init__ on a bc &copy AT&T."]
  - ["See [[w:c:saga:Maren]], [[Wikipedia:Jane Roe]], [[starwars:Luke]], [[wp:Rye]] and [[w:Oats (film)|]].", "See Maren, Jane Roe, Luke, Rye and Oats."]
  - ["See [[:en:1943 revolt]] and [[2001: A Tale]].", "See 1943 revolt and 2001: A Tale."]
  # Tags of extensions
  - ["Old.\n<newvideo width=3>aB3dE5</newvideo>\nNew <blur>and odd</blur><x-y a=1 />, as <T> is.", "Old.\nNew and odd, as <T> is."]
  - ["<note>\nIt is old.\n</note>", "It is old."]
  - ["Watch it.<YouTube>aB3dE5</YouTube> Then go.", "Watch it. Then go."]
  - ["<tabber>|-| One = It is blue.|-|Two=\nIt is x = red.</tabber>", "It is blue.\nIt is x = red."]
  - ["<poem style=a>The lamps are lit,\n:: the boats\n come home</poem>", "The lamps are lit,\nthe boats\ncome home"]
  - ["{{poem quote|The lamps are lit,\nThe boats come.}}A line<br />\nAnd one", "The lamps are lit,\nThe boats come.\nA line\nAnd one"]
  # Glosses of the subject
  - ["'''Ulm''' ({{x|Ulm}}, {{y}}; born 1901; died in {{z|1}}) is old.", "Ulm (born 1901) is old."]
  - ["'''Ulm''' ({{x|1}} – {{x|2}}) is old. It cost ({{x|1}}) much.", "Ulm is old."]
  - ["'''Ulm''' is {{x|1}} old. '''v''' {{x|1}} is not. Fine.", "Fine."]
ar:
  - ["تقع قرب نهر الدانوب {{لغة-أل|Donau}} في الجنوب.", "تقع قرب نهر الدانوب Donau في الجنوب."]
  - ["تقع هنا. {{مقالة|Ulm}} كلفت {{عملة|40|USD}} لبنائها. هي قديمة.", "تقع هنا. هي قديمة."]
ko:
  - ["'''울름'''({{독일어|울름}}, 1950년 ~ )은 도시이다.", "울름(1950년 ~ )은 도시이다."]
zh:
  - ["{{noteTA|G1=IT}}-{H|zh-cn:甲;zh-tw:乙}-{{le|磨坊|Mill}}在\n河边。[[分类:磨坊]]", "磨坊在河边。"]
  - ["它很老。它花了{{某币|40}}建成。它还在转。{{某标签}}没人管。", "它很老。它还在转。没人管。"]
  - ["它很老。{{某船|安}}沉了。它长{{convert|5|km}}。", "它很老。它长5 km。"]
  - ["它叫{{lang|en|-{zh-tw:甲;zh-cn:乙}-}}。", "它叫乙。"]
ja:
  - ["'''霧'''（{{IPA|kiɾi}}、{{lang-en-short|mist}}）は{{仮リンク|水車|en|Mill}}にある{{要出典|date=2020年}}。", "霧（mist）は水車にある。"]
  - ["古い。{{JPN}}は広い。{{要出典範囲|新しい|date=2020年}}。", "古い。新しい。"]
de:
  - ["'''Mühle''' [{{IPA|ˈmyːlə}}] ist alt. Sie kostete bzw. war {{X|1}} wert.", "Mühle ist alt."]
  - ["Die Mühle ({{enS|mill}}) liegt auf {{Höhe|412.5|DE-NHN}}.[[Bild:a.jpg|mini|b]]", "Die Mühle (mill) liegt auf 412,5 m."]
  - ["Alt. Im 12. {{X}} Burgen baute man. Auf Platz 3. Otto war {{X|1}} dort. Neu.", "Alt. Neu."]
fr:
  - ["Le {{date|1er mai 1905|en sport}}, le {{date-|2 mai|1905}}, en {{date|mai 1905}}, le {{date|3|mai}}.", "Le 1er mai 1905, le 2 mai 1905, en mai 1905, le 3 mai."]
  - ["En {{date|||1905}}, {{date|1905}}, {{date|1905-06}}, {{date|mai|1905|en sport}}, le {{date|15|mars|-44}}", "En 1905, 1905, juin 1905, mai 1905, le 15 mars 44 av. J.-C."]
  - ["Bon. Le {{date|12/13/1904}} non.", "Bon."]
  - ["Voir {{noble-|Louis II de Bavière}}, {{monarque|Louis|XIV|de France}} et {{noble|Charles V (roi)|le Sage}}.", "Voir Louis II, Louis XIV et Charles V le Sage."]
  - ["De {{unité|1|à|2|km}} et {{unité|1.5|à=3|m}}.", "De 1 à 2 km et 1,5 à 3 m."]
  - ["Né le {{date|7|3|1901}}<ref>a</ref>{{,}}<ref>b</ref> au {{s-|XX}}, il fit {{unité|3|km|2}}.", "Né le 7 mars 1901 au XXe siècle, il fit 3 km²."]
  - ["Le {{1er}} dit {{citation|non}} au {{XIXe siècle}} : fin.", "Le 1er dit « non » au XIXe siècle : fin."]
es:
  - ["Nació en el {{siglo|xix}}{{cita requerida}} a {{unidad|3|km}}.", "Nació en el siglo XIX a 3 km."]
ru:
  - ["Орр ({{ДР|7|3|1901}}){{-}}мельник{{нет АИ|1|1|2020}}.", "Орр (7 марта 1901) — мельник."]
uk:
  - ["Орр ({{н}} {{ДН|7|3|1901}}) мав {{нп|млин||en|Mill}}.", "Орр (нар. 7 березня 1901) мав млин."]
