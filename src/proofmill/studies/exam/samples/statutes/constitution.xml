<?xml version="1.0" encoding="UTF-8"?>
<!-- Paraphrases that a language model wrote for the mock exam. They are no guide to the law. -->
<Law><LawBody><LawTitle>日本国憲法</LawTitle><MainProvision>
<Article Num="6">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>内閣総理大臣は、国会の指名を受けて天皇が任命する。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>最高裁判所の長たる裁判官は、内閣の指名を受けて天皇が任命する。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="45">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>衆議院議員の任期は四年である。解散があれば、任期はその時に終了する。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="46">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>参議院議員の任期は六年であり、改選は三年ごとに半数ずつ行う。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="48">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>一人が同時に両方の議院の議員となることはできない。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="67">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>内閣総理大臣は、国会が議決によって国会議員の中から指名する。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="68">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>国務大臣は内閣総理大臣が任命し、その過半数は国会議員でなければならない。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>内閣総理大臣は、国務大臣を任意に罷免できる。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="79">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>最高裁判所の裁判官の任命は、国民の審査を受ける。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="80">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>下級裁判所の裁判官の報酬は、在任中は減額できない。</Sentence></ParagraphSentence></Paragraph>
</Article>
<Article Num="82">
  <Paragraph Num="1"><ParagraphNum/><ParagraphSentence><Sentence>対審と判決は、公開の法廷で行う。</Sentence></ParagraphSentence></Paragraph>
  <Paragraph Num="2"><ParagraphNum/><ParagraphSentence><Sentence>裁判官の全員が一致したときに非公開にできるのは、対審だけである。</Sentence></ParagraphSentence></Paragraph>
</Article>
</MainProvision></LawBody></Law>
