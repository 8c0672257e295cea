# Common given names that tell which pronouns a person is likely to take.

male_names: >-
  aaron abdul abdullah abraham adam adrian ahmad ahmed alan albert alberto alexander alexei alfred
  ali allan allen amit anders andre andreas andrei andrew andy angus anthony anton antonio arnold
  arthur barack barry ben benjamin bernard bernie bill billy bob bobby boris brad bradley brandon
  brendan brett brian bruce bruno bryan caleb calvin carl carlo carlos chad charles christian
  christopher chuck clarence clive cody colin connor craig curtis dale damian dan daniel danny
  darren dave david dean dennis derek dick diego dieter dmitry dominic don donald doug douglas
  duncan dustin dylan earl ed eddie edgar edmund eduardo edward edwin elon emmanuel eric erik ernest
  ethan eugene evan felix fernando francesco francis francisco francois frank franz fred frederick
  friedrich gabriel gareth gary gavin geoff geoffrey george gerald gerard gerhard gilbert giovanni
  giuseppe glen glenn gordon graham greg gregory hans harold harry harvey hassan heinrich henri
  henrik henry herbert herman hiroshi howard hugh hugo hussein ian ibrahim igor isaac ivan jack
  jacob jacques jake james jared jason javier jay jeb jeff jeffrey jens jeremy jerome jerry jesse
  jim jimmy joe joel johan johann johannes john johnny jon jonas jonathan jorge jose josef joseph
  josh joshua juan julian justin karl keith ken kenneth kenny kevin khalid klaus kurt kyle lance
  larry lars lawrence leo leon leonard lewis liam lloyd louis luca lucas ludwig luis luke magnus
  malcolm manuel marc marco marcus mario mark martin marvin matt matthew matthias maurice max
  michael michel mick miguel mike mikhail mitch mohamed mohammad mohammed muhammad murray nathan
  neil nicholas nick nicolas nigel nikolai noah norman oliver olaf omar oscar otto owen pablo paolo
  patrick paul pedro pete peter phil philip philippe phillip pierre rafael rahul raj rajesh ralph
  randy raul ravi ray raymond ricardo richard rick ricky rob robert roberto rod rodney roger roland
  ron ronald ross roy rupert russell ryan samuel sanjay scott sean sebastian sergei sergio seth
  shane shaun shawn simon stanley stefan stephen steve steven stuart sven ted theodore thomas tim
  timothy toby todd tom tommy tony travis trevor troy tyler victor vijay viktor vince vincent
  vladimir walter warren wayne werner wilhelm william willie wolfgang yuri zach zachary
female_names: >-
  abby abigail ada agnes aisha alexandra alexis alice alicia alison allison alyssa amanda amber
  amelia amy ana angela angelina anita ann anna anne annette annie astrid audrey barbara beatrice
  becky belinda beth betty beverly bonnie brenda bridget britney brittany caitlin caitlyn camilla
  carla carly carmen carol carole caroline carolyn carrie catherine cathy cecilia charlotte cheryl
  chloe christina christine cindy claire clara clare claudia colleen connie courtney cristina
  crystal cynthia daisy danielle dawn debbie deborah debra denise diana diane donna doris dorothy
  edith eileen elaine eleanor elena elisabeth eliza elizabeth ella ellen ellie elsa emily emma erica
  erika erin esther eva eve evelyn fatima fiona frances gail gemma gillian gina gloria grace greta
  gwen hanna hannah harriet hayley hazel heather heidi helen helena helga hilary hillary holly ida
  ingrid irene irina isabel isabella isabelle jackie jacqueline jane janet janice jasmine jeanne
  jenna jennifer jenny jessica jill joan joanna joanne johanna josephine joyce judith judy julia
  julie juliet karen karin kate katherine kathleen kathryn kathy katie katy kayla khloe kimberly
  kirsten kristen kristin kristina kylie lara laura lauren leah lena lily linda lisa liz lois lori
  lorraine louisa louise lucia lucy lydia lynn madeleine maggie mandy margaret maria marian marianne
  marie marilyn marina marion marissa marjorie marta martha mary maureen maya megan meghan melanie
  melinda melissa mia michelle mildred miley miranda miriam molly monica nadia nancy naomi natalia
  natalie natasha nicola nicole nina nora olga olivia pam pamela patricia paula pauline peggy
  penelope penny petra phyllis priya rachel rebecca renee rita roberta rosa rose rosemary rosie ruby
  ruth sabrina sally samantha sandra sara sarah selena serena shannon sharon sheila sheryl shirley
  silvia sofia sonia sophia sophie stacey stacy stella stephanie sue susan susanna suzanne svetlana
  sylvia tamara tammy tanya tara tatiana teresa theresa tiffany tina ursula valerie vanessa vera
  veronica vicki vicky victoria vivian wendy yvonne zoe
