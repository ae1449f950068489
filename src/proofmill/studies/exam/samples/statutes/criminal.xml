<?xml version="1.0" encoding="UTF-8"?>
<!-- Paraphrases that a language model wrote for the mock exam. They are no guide to the law. -->
<Law><LawBody><LawTitle>刑法</LawTitle><MainProvision>
<Article Num="36"><ArticleCaption>（正当防衛）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>急迫不正の侵害から権利を防衛するためのやむを得ない行為は、罰しない。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>防衛の程度を超えたときは、情状によって刑を減軽し、又は免除できる。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="38"><ArticleCaption>（故意）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>罪を犯す意思のない行為は、原則として罰しない。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>法律を知らなかったというだけでは、その意思がなかったことにならない。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="39"><ArticleCaption>（心神喪失及び心神耗弱）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>心神喪失者がした行為は罰しない。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>心神耗弱者がした行為は、刑を減軽して罰する。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="41"><ArticleCaption>（責任年齢）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>十四歳未満の者がした行為は罰しない。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="43"><ArticleCaption>（未遂減免）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>犯罪の実行に着手して遂げなかった者の刑は、減軽してもよい。自己の意思で中止した者の刑は、必ず減軽又は免除する。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="44"><ArticleCaption>（未遂罪）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>前条の未遂をどの罪で罰するかは、各本条が定める。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="61"><ArticleCaption>（教唆）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>人を教唆して犯罪を実行させた者は、正犯の刑で罰する。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="63"><ArticleCaption>（従犯減軽）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>従犯の刑は、正犯の刑より軽くする。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="235"><ArticleCaption>（窃盗）</ArticleCaption>
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>他人の財物をその意思に反してひそかに抜き取るなどして窃取した者は、窃盗罪で罰する。</Sentence></ParagraphSentence></Paragraph>
</Article>
</MainProvision></LawBody></Law>
