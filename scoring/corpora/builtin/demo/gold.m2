S My sister go to the swimming pool every Tuesday after work .
A 2 3|||R:VERB:SVA|||goes|||REQUIRED|||-NONE-|||0

S I am writing to ask for more informations about the summer course that you offer .
A 7 8|||R:NOUN:INFL|||information|||REQUIRED|||-NONE-|||0

S The train was late , so we missed the first half of the concert .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S Last weekend we visit my grandparents , who live in a small farm near the coast .
A 3 4|||R:VERB:TENSE|||visited|||REQUIRED|||-NONE-|||0
A 9 10|||R:PREP|||on|||REQUIRED|||-NONE-|||0

S She has worked as nurse since almost twelve years .
A 4 4|||M:DET|||a|||REQUIRED|||-NONE-|||0
A 5 6|||R:PREP|||for|||REQUIRED|||-NONE-|||0

S Thank you very much for your kind letter .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S Many people thinks that big cities are too noisy for young children .
A 2 3|||R:VERB:SVA|||think|||REQUIRED|||-NONE-|||0

S I look forward to hear from you soon .
A 4 5|||R:VERB:FORM|||hearing|||REQUIRED|||-NONE-|||0

S As a small boy , I used to spend every summer at my uncle 's house by the lake .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S However the hotel was much more expensive then the brochure had promised .
A 1 1|||M:PUNCT|||,|||REQUIRED|||-NONE-|||0
A 7 8|||R:SPELL|||than|||REQUIRED|||-NONE-|||0

S We discussed about the problem for two hours , but nobody found a good solution .
A 2 3|||U:PREP||||||REQUIRED|||-NONE-|||0

S If it rains tomorrow , the match will be put off until next Saturday .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S He do n't like vegetables , especially carrots and spinach .
A 1 2|||R:VERB:SVA|||does|||REQUIRED|||-NONE-|||0

S The museum wich we visited yesterday has a very big collection of old maps .
A 2 3|||R:SPELL|||which|||REQUIRED|||-NONE-|||0

S In my opinion , the technology has changed the way we comunicate with our families .
A 4 5|||U:DET||||||REQUIRED|||-NONE-|||0
A 11 12|||R:SPELL|||communicate|||REQUIRED|||-NONE-|||0

S Could you tell me what time does the library close on Fridays ?
A 6 10|||R:WO|||the library closes|||REQUIRED|||-NONE-|||0

S My best friend plays the violin in a local orchestra .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S There is a lot of reasons why students choose to study abroad .
A 1 2|||R:VERB:SVA|||are|||REQUIRED|||-NONE-|||0

S I have live in this town since i was six years old .
A 2 3|||R:VERB:FORM|||lived|||REQUIRED|||-NONE-|||0
A 7 8|||R:ORTH|||I|||REQUIRED|||-NONE-|||0

S Cycling to work is cheap , healthy and good for the environment .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The teacher gave us too many homeworks before the holidays .
A 5 6|||R:ADJ|||much|||REQUIRED|||-NONE-|||0
A 6 7|||R:NOUN:INFL|||homework|||REQUIRED|||-NONE-|||0

S Yesterday I buyed a new jacket because my old one was too small .
A 2 3|||R:VERB:INFL|||bought|||REQUIRED|||-NONE-|||0

S It depends of the weather and of how much money we have left .
A 2 3|||R:PREP|||on|||REQUIRED|||-NONE-|||0
A 6 7|||R:PREP|||on|||REQUIRED|||-NONE-|||0

S Although the film was quite long , I enjoyed every minute of it .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S My father is a engineer and he often travel to other countries for his job .
A 3 4|||R:DET|||an|||REQUIRED|||-NONE-|||0
A 8 9|||R:VERB:SVA|||travels|||REQUIRED|||-NONE-|||0

S I am agree with people who say that schools should start later in the morning .
A 1 2|||U:VERB||||||REQUIRED|||-NONE-|||0

S Please ring the office if you need any more information .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The childrens were playing in the garden when the storm began .
A 1 2|||R:NOUN:INFL|||children|||REQUIRED|||-NONE-|||0

S She is very good in maths , but she finds history bored .
A 4 5|||R:PREP|||at|||REQUIRED|||-NONE-|||0
A 11 12|||R:MORPH|||boring|||REQUIRED|||-NONE-|||0

S We arrived to the airport three hours before our flight .
A 2 3|||R:PREP|||at|||REQUIRED|||-NONE-|||0

S Learning a foreign language takes time , patience and a lot of practice .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I recieved your parcel on monday and opened it right away .
A 1 2|||R:SPELL|||received|||REQUIRED|||-NONE-|||0
A 5 6|||R:ORTH|||Monday|||REQUIRED|||-NONE-|||0

S Everyone in my class have a mobile phone except me .
A 4 5|||R:VERB:SVA|||has|||REQUIRED|||-NONE-|||0

S The food at the festival was delicious , but the queues were very long .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S He said me that he would be back before midnight .
A 1 2|||R:VERB|||told|||REQUIRED|||-NONE-|||0

S One of the most important thing at school is to have friends you can trust .
A 5 6|||R:NOUN:NUM|||things|||REQUIRED|||-NONE-|||0

S I would like to know more about the history of this castle before we go there .
A 4 5|||R:VERB|||find out|||REQUIRED|||-NONE-|||0

S Our neighbours have two dogs and a very lazy cat .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S Nowdays people spend less time cooking than they did in the past .
A 0 1|||R:SPELL|||Nowadays ,|||REQUIRED|||-NONE-|||0

S If I would have more free time , I would learn to play piano .
A 2 4|||R:VERB:TENSE|||had|||REQUIRED|||-NONE-|||0
A 13 13|||M:DET|||the|||REQUIRED|||-NONE-|||0

S The government should spend more money on public transport in rural areas .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S My brother is two years more old than me .
A 5 7|||R:ADJ:FORM|||older|||REQUIRED|||-NONE-|||0

S She enjoy to read detective stories on the bus .
A 1 2|||R:VERB:SVA|||enjoys|||REQUIRED|||-NONE-|||0
A 2 4|||R:VERB:FORM|||reading|||REQUIRED|||-NONE-|||0

S I did n't knew that the shop was closed on Sundays .
A 3 4|||R:VERB:FORM|||know|||REQUIRED|||-NONE-|||0

S After dinner we walked along the river and watched the boats go by .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S This is the most good restaurant I have ever went to .
A 3 5|||R:ADJ:FORM|||best|||REQUIRED|||-NONE-|||0
A 9 10|||R:VERB|||been|||REQUIRED|||-NONE-|||0

S Can you give me an advice about which laptop I should buy ?
A 4 5|||R:DET|||some|||REQUIRED|||-NONE-|||0

S The course lasts six weeks and costs three hundred pounds .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S People which live in the countryside usually know there neighbours well .
A 1 2|||R:PRON|||who|||REQUIRED|||-NONE-|||0
A 8 9|||R:SPELL|||their|||REQUIRED|||-NONE-|||0

S I made my homework quickly so that I could watch the game .
A 1 2|||R:VERB|||did|||REQUIRED|||-NONE-|||0

S Its difficult to find a cheap flat near the university .
A 0 1|||R:CONTR|||It 's|||REQUIRED|||-NONE-|||0

S Nobody knew where the key was , so we had to call a locksmith .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S We stayed in home all day because was snowing heavily .
A 2 3|||R:PREP|||at|||REQUIRED|||-NONE-|||0
A 7 7|||M:PRON|||it|||REQUIRED|||-NONE-|||0

S My freinds and I are going camping in the mountains next mounth .
A 1 2|||R:SPELL|||friends|||REQUIRED|||-NONE-|||0
A 11 12|||R:SPELL|||month|||REQUIRED|||-NONE-|||0

S Regular exercise helps people to sleep better and to deal with stress .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S He has been study medicine for five years and he wants become a surgeon .
A 3 4|||R:VERB:FORM|||studying|||REQUIRED|||-NONE-|||0
A 11 11|||M:VERB:FORM|||to|||REQUIRED|||-NONE-|||0

S The number of tourists have gone up dramatic during the last decade .
A 4 5|||R:VERB:SVA|||has|||REQUIRED|||-NONE-|||0
A 7 8|||R:MORPH|||dramatically|||REQUIRED|||-NONE-|||0

S I am sorry that I could n't come to your party .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S She explained me how to use the new coffee machine .
A 2 2|||M:PREP|||to|||REQUIRED|||-NONE-|||0

S In future , I hope to open my own bakery in centre of town .
A 1 1|||M:DET|||the|||REQUIRED|||-NONE-|||0
A 11 11|||M:DET|||the|||REQUIRED|||-NONE-|||0

S Despite of the rain , hundreds of people came to watch the parade .
A 1 2|||U:PREP||||||REQUIRED|||-NONE-|||0

S What kind of music do you like listening to when you are tired ?
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S My mother always wake up at six o'clock , even in the weekend .
A 3 4|||R:VERB:SVA|||wakes|||REQUIRED|||-NONE-|||0
A 10 11|||R:PREP|||at|||REQUIRED|||-NONE-|||0

S The goverment must do something about the air pollution before it is too late .
A 1 2|||R:SPELL|||government|||REQUIRED|||-NONE-|||0
A 6 7|||U:DET||||||REQUIRED|||-NONE-|||0

S I have never saw such beautiful sunset in my life .
A 3 4|||R:VERB:FORM|||seen|||REQUIRED|||-NONE-|||0
A 5 5|||M:DET|||a|||REQUIRED|||-NONE-|||0

S The library is a quiet place where students can work without being disturbed .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S We need to buy some new furnitures for the living room .
A 6 7|||R:NOUN:INFL|||furniture|||REQUIRED|||-NONE-|||0

S He was so tired that he fall asleep during the meeting .
A 6 7|||R:VERB:TENSE|||fell|||REQUIRED|||-NONE-|||0

S Me and my cousin started a small online shop last spring .
A 0 4|||R:OTHER|||My cousin and I|||REQUIRED|||-NONE-|||0

S Some people prefer to work from home , while others need the company of colleagues .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I am interesting in applying for the position of tour guide advertise on your website .
A 2 3|||R:MORPH|||interested|||REQUIRED|||-NONE-|||0
A 11 12|||R:VERB:FORM|||advertised|||REQUIRED|||-NONE-|||0

S The soup was too much salty , so I sent it back to the kitchen .
A 4 5|||U:ADV||||||REQUIRED|||-NONE-|||0

S She got married with a man she has met at university .
A 3 4|||R:PREP|||to|||REQUIRED|||-NONE-|||0
A 7 8|||R:VERB:TENSE|||had|||REQUIRED|||-NONE-|||0

S The bridge was built more than two hundred years ago .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S Altough he is rich , but he never buys expensive clothes .
A 0 1|||R:SPELL|||Although|||REQUIRED|||-NONE-|||0
A 5 6|||U:CONJ||||||REQUIRED|||-NONE-|||0

S My parents house is only ten minutes from the beach .
A 2 2|||M:NOUN:POSS|||'|||REQUIRED|||-NONE-|||0

S You should to drink more water when the weather is hot .
A 2 3|||U:VERB:FORM||||||REQUIRED|||-NONE-|||0

S I think that every child should learn how to swim before leaving primary school .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S They was waiting the bus when they heard a loud noise .
A 1 2|||R:VERB:SVA|||were|||REQUIRED|||-NONE-|||0
A 3 3|||M:PREP|||for|||REQUIRED|||-NONE-|||0

S This book tells about a girl who loose her memory after an accident .
A 2 3|||R:VERB|||is|||REQUIRED|||-NONE-|||0
A 7 8|||R:SPELL|||loses|||REQUIRED|||-NONE-|||0

S It was the first time that I had travelled alone .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I usually go to school with bus , but sometimes I walk .
A 5 6|||R:PREP|||by|||REQUIRED|||-NONE-|||0

S Young people does n't read as many book as their parents did .
A 2 3|||R:VERB:SVA|||do|||REQUIRED|||-NONE-|||0
A 7 8|||R:NOUN:NUM|||books|||REQUIRED|||-NONE-|||0

S The manager apologised the delay and offered us a free meal .
A 3 3|||M:PREP|||for|||REQUIRED|||-NONE-|||0

S Volunteers cleaned the beach on Sunday and collected forty bags of rubbish .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S He speaks english very good because he grew up in Canada .
A 2 3|||R:ORTH|||English|||REQUIRED|||-NONE-|||0
A 4 5|||R:ADV|||well|||REQUIRED|||-NONE-|||0

S I can not imagine my life without music
A 8 8|||M:PUNCT|||.|||REQUIRED|||-NONE-|||0

S We had really good time at the wedding and danced until three in the morning .
A 2 2|||M:DET|||a|||REQUIRED|||-NONE-|||0

S How much does a return ticket to the island cost ?
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S She suggested me to take a taxi because the last train had already left .
A 1 5|||R:OTHER|||suggested that I take|||REQUIRED|||-NONE-|||0

S This shoes are comfortable , but they costed far too much .
A 0 1|||R:DET|||These|||REQUIRED|||-NONE-|||0
A 7 8|||R:VERB:INFL|||cost|||REQUIRED|||-NONE-|||0

S Online lessons are convenient , but they make it harder to make friends .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S My grandmother taught me how to make bread when I was little .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The peoples in the village were very frendly and helpfull .
A 1 2|||R:NOUN:NUM|||people|||REQUIRED|||-NONE-|||0
A 7 8|||R:SPELL|||friendly|||REQUIRED|||-NONE-|||0
A 9 10|||R:SPELL|||helpful|||REQUIRED|||-NONE-|||0

S I will call you as soon as I will arrive at the station .
A 8 10|||R:VERB:TENSE|||arrive|||REQUIRED|||-NONE-|||0

S He did n't pass the exam becouse he had n't studied enought .
A 6 7|||R:SPELL|||because|||REQUIRED|||-NONE-|||0
A 11 12|||R:SPELL|||enough|||REQUIRED|||-NONE-|||0

S Museums should be free , because they help us understand our own history .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S We have gone to Portugal two years ago and we loved it .
A 1 3|||R:VERB:TENSE|||went|||REQUIRED|||-NONE-|||0

S First of all my cousin and I thank you for invite us .
A 3 3|||M:PUNCT|||,|||REQUIRED|||-NONE-|||0
A 10 11|||R:VERB:FORM|||inviting|||REQUIRED|||-NONE-|||0

S There are less buses in the evening , so most people take their car .
A 2 3|||R:ADJ|||fewer|||REQUIRED|||-NONE-|||0
A 13 14|||R:NOUN:NUM|||cars|||REQUIRED|||-NONE-|||0

S The doctor told him to rest for a week and to avoid heavy lifting .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I have nineteen years old and I study economics .
A 1 2|||R:VERB|||am|||REQUIRED|||-NONE-|||0

S She always is late for class , which make the teacher angry .
A 1 3|||R:WO|||is always|||REQUIRED|||-NONE-|||0
A 8 9|||R:VERB:SVA|||makes|||REQUIRED|||-NONE-|||0

S It is important for protect wild animals and the places where they live .
A 3 4|||R:PART|||to|||REQUIRED|||-NONE-|||0

S Our team lost the final , but we were proud of how we played .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S My computer stoped working while I was writting my essay .
A 2 3|||R:SPELL|||stopped|||REQUIRED|||-NONE-|||0
A 7 8|||R:SPELL|||writing|||REQUIRED|||-NONE-|||0

S Do you know where can I rent a bicycle for the afternoon ?
A 4 6|||R:WO|||I can|||REQUIRED|||-NONE-|||0

S The prices in this supermarket are more cheap than in the one next to my flat .
A 6 8|||R:OTHER|||lower|||REQUIRED|||-NONE-|||0

S I hope that you and your family are well .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S He has already left when I get to the office .
A 1 2|||R:VERB:TENSE|||had|||REQUIRED|||-NONE-|||0
A 6 7|||R:VERB:TENSE|||got|||REQUIRED|||-NONE-|||0

S Eating too much sugar can cause serious health problem .
A 8 9|||R:NOUN:NUM|||problems|||REQUIRED|||-NONE-|||0

S We listened the radio while we were painting the kitchen .
A 2 2|||M:PREP|||to|||REQUIRED|||-NONE-|||0

S Although the new stadium created jobs , many residents complain that it has made the traffic worse .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I dont have no plans for the summer yet .
A 1 2|||R:CONTR|||do n't|||REQUIRED|||-NONE-|||0
A 3 4|||R:DET|||any|||REQUIRED|||-NONE-|||0

S The story takes place in a small town when nothing ever happen .
A 8 9|||R:ADV|||where|||REQUIRED|||-NONE-|||0
A 11 12|||R:VERB:SVA|||happens|||REQUIRED|||-NONE-|||0

S She is afraid from spiders , so she never goes down to the cellar .
A 3 4|||R:PREP|||of|||REQUIRED|||-NONE-|||0

S Turn left at the bank and you will see the cinema on your right .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S My favorit season is autumn because the trees looks so beautiful .
A 1 2|||R:SPELL|||favourite|||REQUIRED|||-NONE-|||0
A 8 9|||R:VERB:SVA|||look|||REQUIRED|||-NONE-|||0

S Parents should let their children to make their own mistakes .
A 2 3|||R:VERB|||allow|||REQUIRED|||-NONE-|||0

S I spended all my moneys on a second - hand guitar .
A 1 2|||R:VERB:INFL|||spent|||REQUIRED|||-NONE-|||0
A 4 5|||R:NOUN:INFL|||money|||REQUIRED|||-NONE-|||0

S Scientists have found that bees can recognise human faces .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The room was dirty , the shower did n't work proper .
A 4 5|||R:OTHER|||and|||REQUIRED|||-NONE-|||0
A 10 11|||R:MORPH|||properly|||REQUIRED|||-NONE-|||0

S He works hardly every day to support his family .
A 2 3|||R:MORPH|||hard|||REQUIRED|||-NONE-|||0

S In the other hand living alone can be lonely and expensive .
A 0 4|||R:OTHER|||On the other hand ,|||REQUIRED|||-NONE-|||0

S Would you like to come to the theatre with us on Thursday evening ?
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I am living here for three years and I still get lost sometimes .
A 1 3|||R:VERB:TENSE|||have lived|||REQUIRED|||-NONE-|||0

S She gave me a very useful feedback on my presentation .
A 3 4|||U:DET||||||REQUIRED|||-NONE-|||0

S The athlets train six day a week , even in winter .
A 1 2|||R:SPELL|||athletes|||REQUIRED|||-NONE-|||0
A 4 5|||R:NOUN:NUM|||days|||REQUIRED|||-NONE-|||0

S Before the internet , people had to go to a travel agent to book a holiday .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S We could reach the top of the hill just before it got dark .
A 1 2|||R:VERB|||were able to|||REQUIRED|||-NONE-|||0

S My boss asked me that if I could work on saturday morning .
A 4 5|||U:PREP||||||REQUIRED|||-NONE-|||0
A 10 11|||R:ORTH|||Saturday|||REQUIRED|||-NONE-|||0

S It was so a cold night that the lake freezed .
A 2 3|||R:ADV|||such|||REQUIRED|||-NONE-|||0
A 9 10|||R:VERB:INFL|||froze|||REQUIRED|||-NONE-|||0

S I really admire people who give up their free time to help others .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S Each of the students were given a map and bottle of water .
A 4 5|||R:VERB:SVA|||was|||REQUIRED|||-NONE-|||0
A 9 9|||M:DET|||a|||REQUIRED|||-NONE-|||0

S He borrowed me his car for the weekend .
A 1 2|||R:VERB|||lent|||REQUIRED|||-NONE-|||0

S Unfortunatly , the concert was cancelled because the singer was ill .
A 0 1|||R:SPELL|||Unfortunately|||REQUIRED|||-NONE-|||0

S The new timetable gives us more time for lunch , but lessons now finish at five .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I prefer travel by train because I can read or sleep .
A 2 3|||R:VERB:FORM|||travelling|||REQUIRED|||-NONE-|||0

S She did a lot of mistake in her driving test .
A 1 2|||R:VERB|||made|||REQUIRED|||-NONE-|||0
A 5 6|||R:NOUN:NUM|||mistakes|||REQUIRED|||-NONE-|||0

S Alot of my classmates want to work in abroad after they graduate .
A 0 1|||R:ORTH|||A lot|||REQUIRED|||-NONE-|||0
A 7 8|||U:PREP||||||REQUIRED|||-NONE-|||0

S The baby finally fell asleep at midnight .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S If we do n't have cars , our cities would be much more quiet .
A 2 3|||R:VERB:TENSE|||did|||REQUIRED|||-NONE-|||0
A 12 14|||R:ADJ:FORM|||quieter|||REQUIRED|||-NONE-|||0

S My aunt , that is a vet , looks after injured birds in her spare time .
A 3 4|||R:PRON|||who|||REQUIRED|||-NONE-|||0

S I was very exciting when I heared the news .
A 3 4|||R:MORPH|||excited|||REQUIRED|||-NONE-|||0
A 6 7|||R:VERB:INFL|||heard|||REQUIRED|||-NONE-|||0

S Recycling is easy when the council provides separate bins for glass , paper and plastic .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The police is looking for a man who stealed a painting from the gallery .
A 2 3|||R:VERB:SVA|||are|||REQUIRED|||-NONE-|||0
A 8 9|||R:VERB:INFL|||stole|||REQUIRED|||-NONE-|||0

S We went to shopping and then had lunch on a little cafe .
A 2 3|||U:PREP||||||REQUIRED|||-NONE-|||0
A 8 9|||R:PREP|||in|||REQUIRED|||-NONE-|||0

S He is the taller boy in our school .
A 3 4|||R:ADJ:FORM|||tallest|||REQUIRED|||-NONE-|||0

S I am not sure whether I should study law or look for a job first .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The life in a big city can be stressful , but it is never boring .
A 0 1|||U:DET||||||REQUIRED|||-NONE-|||0

S She want that I help her with the garden this weekend .
A 1 2|||R:VERB:SVA|||wants|||REQUIRED|||-NONE-|||0
A 2 5|||R:OTHER|||me to help|||REQUIRED|||-NONE-|||0

S The accomodation was basic , but the view from the window was very nice .
A 1 2|||R:SPELL|||accommodation|||REQUIRED|||-NONE-|||0

S Most of my relatives still live in the village where I was born .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I forgot my umbrella at the restaurant last night .
A 1 2|||R:VERB|||left|||REQUIRED|||-NONE-|||0

S They have been friends during more than thirty year .
A 4 5|||R:PREP|||for|||REQUIRED|||-NONE-|||0
A 8 9|||R:NOUN:NUM|||years|||REQUIRED|||-NONE-|||0

S Social media allow us to keep in touch with people whom live far away .
A 2 3|||R:VERB:SVA|||allows|||REQUIRED|||-NONE-|||0
A 10 11|||R:PRON|||who|||REQUIRED|||-NONE-|||0

S The coach believes that we can win if we keep on training like this .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S When the film finished everybody stood up and claped .
A 4 4|||M:PUNCT|||,|||REQUIRED|||-NONE-|||0
A 8 9|||R:SPELL|||clapped|||REQUIRED|||-NONE-|||0

S I need to improve my pronounciation before the speaking test .
A 5 6|||R:SPELL|||pronunciation|||REQUIRED|||-NONE-|||0

S He is knowing a lot about the ancient history .
A 1 3|||R:VERB:TENSE|||knows|||REQUIRED|||-NONE-|||0
A 6 7|||U:DET||||||REQUIRED|||-NONE-|||0

S Fresh fruit is often more expensive than fast food , which seems unfair to me .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S My town has changed a lot and now there has three shopping centres .
A 6 6|||M:PUNCT|||,|||REQUIRED|||-NONE-|||0
A 9 10|||R:VERB|||are|||REQUIRED|||-NONE-|||0

S She putted the letter in her bag and leaved without a word .
A 1 2|||R:VERB:INFL|||put|||REQUIRED|||-NONE-|||0
A 8 9|||R:VERB:INFL|||left|||REQUIRED|||-NONE-|||0

S It is worth to visit the old market early in the morning .
A 3 5|||R:VERB:FORM|||visiting|||REQUIRED|||-NONE-|||0

S I have attached my CV and would be happy to attend an interview at any time .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The companys profits fell last year because the strike .
A 1 2|||R:NOUN:POSS|||company 's|||REQUIRED|||-NONE-|||0
A 7 7|||M:PREP|||of|||REQUIRED|||-NONE-|||0

S We are used to get up early , so the trip was n't a problem .
A 4 5|||R:VERB:FORM|||getting|||REQUIRED|||-NONE-|||0

S Who 's bag is this on the floor ?
A 0 2|||R:OTHER|||Whose|||REQUIRED|||-NONE-|||0

S A good teacher listens to students and encourages them to ask questions .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I think not that zoos are the better way to protect animals .
A 1 3|||R:OTHER|||do not think|||REQUIRED|||-NONE-|||0
A 7 8|||R:ADJ:FORM|||best|||REQUIRED|||-NONE-|||0

S He picked up me from the station and drove me to home .
A 2 4|||R:WO|||me up|||REQUIRED|||-NONE-|||0
A 10 11|||U:PREP||||||REQUIRED|||-NONE-|||0

S The experiance taught me to be more patience with other people .
A 1 2|||R:SPELL|||experience|||REQUIRED|||-NONE-|||0
A 7 8|||R:MORPH|||patient|||REQUIRED|||-NONE-|||0

S It took us nearly five hours to get to the border .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S My little brother cry every time he have to go to the dentist .
A 3 4|||R:VERB:SVA|||cries|||REQUIRED|||-NONE-|||0
A 7 8|||R:VERB:SVA|||has|||REQUIRED|||-NONE-|||0

S Other advantage of the plan is that it would create new jobs .
A 0 1|||R:DET|||Another|||REQUIRED|||-NONE-|||0

S She has a long black hair and green eyes .
A 2 3|||U:DET||||||REQUIRED|||-NONE-|||0

S If I had known about the traffic , I would have left earlier .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I payed for the tickets online , but they never were sent to me .
A 1 2|||R:VERB:INFL|||paid|||REQUIRED|||-NONE-|||0
A 9 11|||R:WO|||were never|||REQUIRED|||-NONE-|||0

S Working in a team is more easy when everyone know what to do .
A 5 7|||R:ADJ:FORM|||easier|||REQUIRED|||-NONE-|||0
A 9 10|||R:VERB:SVA|||knows|||REQUIRED|||-NONE-|||0

S The river what runs through our city used to be very pollute .
A 2 3|||R:PRON|||that|||REQUIRED|||-NONE-|||0
A 11 12|||R:MORPH|||polluted|||REQUIRED|||-NONE-|||0

S We usually celebrate the new year with a big meal and fireworks .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S He is thinking to change his job because the salary is too low .
A 3 5|||R:OTHER|||of changing|||REQUIRED|||-NONE-|||0

S Finaly , I would recomend this campsite to anyones who loves nature .
A 0 1|||R:SPELL|||Finally|||REQUIRED|||-NONE-|||0
A 4 5|||R:SPELL|||recommend|||REQUIRED|||-NONE-|||0
A 8 9|||R:PRON|||anyone|||REQUIRED|||-NONE-|||0

S I did not understand the question , so I asked the examiner to say it again .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The womens in my family are all excellent cookers .
A 1 2|||R:NOUN:INFL|||women|||REQUIRED|||-NONE-|||0
A 8 9|||R:NOUN|||cooks|||REQUIRED|||-NONE-|||0

S She looked the photograph for a long time and then start to cry .
A 2 2|||M:PREP|||at|||REQUIRED|||-NONE-|||0
A 10 11|||R:VERB:TENSE|||started|||REQUIRED|||-NONE-|||0

S To sum up , benefits of studying abroad is bigger than the drawbacks .
A 4 4|||M:DET|||the|||REQUIRED|||-NONE-|||0
A 8 9|||R:VERB:SVA|||are|||REQUIRED|||-NONE-|||0

S Write back soon and tell me all about your new school .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I will see you at the weekend !
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S I like very much football .
A 2 5|||R:WO|||football very much|||REQUIRED|||-NONE-|||0

S Although I had prepared for the interview for several weeks , I was so nervous that I forgot the name of the company and had to ask .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S When we finally reached to the campsite , it was already dark , so we must put up the tent by the light of our phones .
A 4 5|||U:PREP||||||REQUIRED|||-NONE-|||0
A 15 16|||R:VERB:TENSE|||had to|||REQUIRED|||-NONE-|||0

S Some people say that exams are the fairest way to judge students , but I think that projects show much better what a person can really do .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The report shows that the sports centre is popular with teenager , while older residents rarely uses it because the classes finish too late .
A 10 11|||R:NOUN:NUM|||teenagers|||REQUIRED|||-NONE-|||0
A 16 17|||R:VERB:SVA|||use|||REQUIRED|||-NONE-|||0

S Good luck with your exams !
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S If the council built more cycle lanes , fewer people would drive to work and the streets would be safer for everyone , including children .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S He has right about the price .
A 1 2|||R:VERB|||is|||REQUIRED|||-NONE-|||0

S Last summer I worked in a hotel kitchen , where I learn how to stay calm when ten orders arrives at the same time .
A 11 12|||R:VERB:TENSE|||learned|||REQUIRED|||-NONE-|||0
A 19 20|||R:VERB:SVA|||arrive|||REQUIRED|||-NONE-|||0

S The island can only be reached by boat , and in winter the crossing is often cancelled because of strong winds .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S Please give my best wishes to your parents .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

