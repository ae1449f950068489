<?xml version="1.0" encoding="UTF-8"?>
<!-- Paraphrases that a language model wrote for the mock exam. They are no guide to the law. -->
<Law><LawBody><LawTitle>民法</LawTitle><MainProvision>
<Article Num="4"><ArticleCaption>（成年）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>人は、十八歳で成年となる。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="5"><ArticleCaption>（未成年者の法律行為）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>未成年者の法律行為には、法定代理人の同意が要る。単に権利を得るだけの行為には要らない。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="90"><ArticleCaption>（公序良俗）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>公の秩序や善良の風俗に反する法律行為は、初めから無効である。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="93"><ArticleCaption>（心裡留保）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>表意者が真意でないと知りながらした意思表示も有効である。相手方もそれを知っていたときは、無効となる。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="94"><ArticleCaption>（虚偽表示）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>相手方と通じた虚偽の意思表示は、効力を持たない。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>前項の無効は、善意の第三者には主張できない。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="96"><ArticleCaption>（詐欺又は強迫）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>詐欺や強迫を受けてした意思表示は、取り消せる。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="342"><ArticleCaption>（質権の内容）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>質権者は、質物から他の債権者に先立って弁済を受けられる。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="369"><ArticleCaption>（抵当権の内容）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>抵当権は、不動産の占有を移さずに設定する。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>地上権と永小作権も抵当権の目的にでき、これには前項の規定を準用する。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="731"><ArticleCaption>（婚姻適齢）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>婚姻ができるのは、十八歳からである。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="887"><ArticleCaption>（子の相続権）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>死亡した者の子は、その相続人である。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="889"><ArticleCaption>（直系尊属の相続権）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>父母が相続人となるのは、第八百八十七条による相続人がいないときに限る。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="900"><ArticleCaption>（法定相続分）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>子と配偶者が相続人であるときの法定相続分は、それぞれ二分の一である。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>子が数人あれば、子の相続分を等しく分ける。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="961"><ArticleCaption>（遺言能力）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>遺言ができるのは、十五歳からである。</Sentence></ParagraphSentence></Paragraph>
</Article>
</MainProvision></LawBody></Law>
