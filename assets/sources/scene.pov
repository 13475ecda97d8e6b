// The scenes, from plain to cluttered; `render` names them in this order.
#version 3.7;
#declare Library = 1;
#include "common.inc"
#include "tree.pov"
#include "building.pov"
#default { finish { ambient 0.1 diffuse 0.8 } }

#macro Camera(From, To) camera { location From angle 55 right x * 4 / 3 look_at To } #end
#macro Sun(High, Side, Col)
  light_source { vrotate(-z * 1e5, <High, Side, 0>) rgb Col }
  light_source { vrotate(-z * 1e5, <50, -Side / 2, 0>) rgb <.14,.17,.23> shadowless }
#end
#macro Sky(Low, High, Cloud, Cover)
  sky_sphere {
    pigment { gradient y color_map { [0 srgb Low] [.45 srgb High] } }
    pigment { bozo turbulence .7 octaves 7 omega .55 scale <.3,.08,.3> translate Variant
      color_map { [.85 - Cover srgbt <Cloud.x,Cloud.y,Cloud.z,1>] [1.15 - Cover srgb Cloud] [1.5 - Cover srgb Cloud * .72] } }
  }
#end
#macro Day(Cover) Sky(<.8,.87,.94>, <.3,.5,.82>, <1,1,1>, Cover) #end
#macro Haze(Col, Reach, High) fog { fog_type 2 distance Reach fog_alt High fog_offset 0 srgb Col } #end
// A square of terrain Span wide that starts at z = Near; Height(x, y) is 0 to 1 on the unit square.
#macro Land(Height, Span, Rise, Near)
  height_field { function 500, 500 { Height(x, y, 0) } smooth translate -.5 * x scale <Span,Rise,Span> translate z * Near }
#end
#macro Water(Col, Chop) plane { y, 0 Flat(Col) normal { wrinkles Chop scale <5,2,2> } finish { diffuse .5 reflection { .15, .7 } specular .4 roughness .01 } } #end
#macro Grass() Mottle(<.22,.34,.12>, <.5,.58,.25>, 4) normal { granite .5 } #end
// Count trees of the kinds First to Last between the corners Lo and Hi.
#macro Grove(Count, First, Last, Lo, Hi)
  #for (Kind, First, Last)
    #local Model = object { Tree(Kind) }
    #for (K, 1, Count / (Last - First + 1))
      object { Model rotate y * U(0, 360) scale U(.7, 1.3) translate <U(Lo.x, Hi.x),Lo.y,U(Lo.z, Hi.z)> }
    #end
  #end
#end
#macro Blades(Count, High, Wide)
  mesh { #for (K, 1, Count)
    #local P = <U(-1, 1),0,U(-1, 1)>; #local Lean = InCube() * <.3,0,.3> * High; #local H = y * High * U(.6, 1); #local W = vrotate(x * Wide, y * U(-60, 60));
    triangle { P - W, P + W, P + H * .6 + Lean * .4 + W } triangle { P - W, P + H * .6 + Lean * .4 - W, P + H * .6 + Lean * .4 + W }
    triangle { P + H * .6 + Lean * .4 - W, P + H * .6 + Lean * .4 + W, P + H + Lean * 1.4 }
  #end }
#end
#declare Rolling = function { .1 + .7 * f_noise3d(x * 6, y * 6, Variant) + .1 * f_noise3d(x * 19, y * 19, 3) }
#declare Crags = function { min(1, f_ridged_mf(x * 3.5, y * 3.5, Variant, .75, 2.1, 7, .75, 2, 2) * .6) * min(1, 4 * y) * min(1, 3 - 3 * y) }

#switch (Variant)
#case (1) // sky
  Camera(<0,0,0>, <0,.6,1>) Day(.27)
#break
#case (2) // fog
  Camera(<0,2,0>, <0,6,50>) Sun(30, 60, .6) fog { distance 60 srgb <.8,.82,.84> }
  plane { y, 0 Grass() } Grove(36, 1, 2, <-70,0,45>, <70,0,170>)
#break
#case (3) // dunes
  Camera(<0,42,0>, <0,12,200>) Sun(22, 80, <1.5,1.3,1.1>) Day(0) Haze(<.88,.84,.8>, 2500, 60)
  #declare Dunes = function { (1.02 - sqrt(.012 + pow(sin(x * 17 + y * 14 + 6 * f_noise3d(x * 7, y * 7, 0)), 2))) * (.2 + .7 * f_noise3d(x * 5, y * 5, 4)) }
  object { Land(Dunes, 900, 32, 0) Flat(<.88,.68,.44>) normal { bumps .04 scale 2 } } plane { y, 0 Flat(<.88,.68,.44>) }
#break
#case (4) // sea
  Camera(<0,6,0>, <0,7,100>) Sun(50, 40, 1) Day(.15) Haze(<.8,.87,.94>, 9000, 30) Water(<.05,.22,.32>, .6)
#break
#case (5) // snow
  Camera(<0,85,0>, <0,50,300>) Sun(16, -100, <1.8,1.7,1.55>) Sky(<.88,.9,.94>, <.55,.66,.82>, <.95,.95,.97>, .2) Haze(<.88,.9,.94>, 4000, 80)
  object { Land(Rolling, 1400, 110, 0) Flat(<.93,.95,1>) normal { wrinkles .12 scale 9 } finish { ambient .15 } }
#break
#case (6) // dusk
  Camera(<0,3,0>, <0,17,100>) Sky(<1,.7,.38>, <.2,.24,.45>, <.72,.42,.42>, .3) Water(<.1,.1,.2>, .1)
  object { Land(Crags, 1800, 50, 700) translate <0,-5,0> Flat(<.3,.25,.4>) }
#break
#case (7) // hills
  Camera(<0,100,0>, <0,45,300>) Sun(28, 70, 1.6) Day(.3) Haze(<.8,.87,.94>, 3000, 80)
  #declare Ground = Land(Rolling, 1200, 75, 0)
  object { Ground pigment { crackle solid scale <40,900,40> color_map { [0 srgb <.25,.4,.14>] [.6 srgb <.5,.6,.25>] [1 srgb <.8,.72,.4>] } } normal { granite .3 scale 9 } }
  #declare Oak = Tree(1)
  #for (K, 1, 160) object { Oak scale U(.8, 1.4) translate trace(Ground, <U(-300, 300),200,U(100, 700)>, -y) } #end
#break
#case (8) // lake
  Camera(<0,4,0>, <0,12,200>) Sun(30, 55, 1.4) Day(.3) Haze(<.75,.83,.92>, 3000, 150) Water(<.08,.16,.18>, .025)
  object { Land(Crags, 1400, 230, 300) translate -3 * y Mottle(<.2,.3,.18>, <.55,.52,.45>, 40) }
  object { Egg(<-45,0,130>, <60,1,25>) Grass() } Grove(70, 2, 2, <-75,0,118>, <0,0,140>)
#break
#case (9) // mountains
  Camera(<0,170,0>, <0,130,500>) Sun(25, -65, 1.5) Day(.2) Haze(<.75,.83,.92>, 2500, 150)
  object { Land(Crags, 1300, 330, 80) pigment { slope y turbulence .1 color_map { [.8 srgb <.3,.28,.27>] [.85 srgb .95] } } normal { granite .4 scale 40 } } plane { y, 1 Flat(.9) }
#break
#case (10) // canyon
  Camera(<0,95,0>, <0,35,250>) Sun(35, 60, 1.5) Day(.1) Haze(<.85,.82,.82>, 2500, 80)
  #declare Mesas = function { .48 + .42 * tanh(14 * (f_noise3d(x * 8, y * 8, 2) + .15 * f_noise3d(x * 40, y * 40, 0) + .05 * f_noise3d(x * 130, y * 130, 0) - .63)) }
  object { Land(Mesas, 1000, 65, 20) Mottle(<.45,.22,.13>, <.9,.65,.42>, <90,4,90>) normal { granite .6 scale 12 } }
#break
#case (11) // field
  Camera(<0,2.4,0>, <0,1.6,20>) Sun(40, 50, 1.4) Day(.35) plane { y, 0 Mottle(<.6,.5,.22>, <.8,.7,.35>, 3) }
  #declare Wheat = Blades(500, .9, .012)
  #for (I, -12, 12) #for (J, 1, 24) object { Wheat rotate y * U(0, 360) translate <I,0,J> * 1.7 Mottle(<.65,.5,.2>, <.95,.85,.5>, 1) } #end #end
  Grove(25, 1, 1, <-80,0,100>, <80,0,150>)
#break
#case (12) // road
  Camera(<1.5,1.8,0>, <0,3,40>) Sun(42, 65, 1.5) Day(.25) Haze(<.8,.87,.94>, 900, 30) plane { y, 0 Grass() }
  box { <-3.5,0,0>, <3.5,.02,2000> Mottle(.32, .45, <.6,1,5>) }
  #for (K, 0, 60) box { <-.08,0,K * 6>, <.08,.03,K * 6 + 3> Flat(.9) } #end
  Grove(24, 4, 4, <-8,0,16>, <-6,0,170>) Grove(24, 4, 4, <6,0,16>, <8,0,170>)
#break
#case (13) #case (17) // village, city
  #declare City = (Variant = 17);
  #if (City) Camera(<-20,75,-70>, <10,0,25>) plane { y, 0 Mottle(.25, .4, 6) }
  #else Camera(<0,17,-42>, <0,2,25>) plane { y, 0 Grass() } Grove(120, 1, 2, <-80,0,-10>, <80,0,140>) #end
  Sun(38, 55, 1.4) Day(.3) Haze(<.8,.87,.94>, 1500, 50)
  #declare Common = object { Building((City ? 2 : 1)) }
  #declare Other = object { Building((City ? 4 : 6)) }
  #declare Rare = object { Building((City ? 5 : 3)) }
  #declare Kinds = array[4] { Common, Other, Common, Rare }
  #for (I, -5, 8) #for (J, -1, 9) #if (City | rand(Rng) < .6)
    object { Kinds[floor(3.3 * rand(Rng))] scale <1,(City ? U(.8, 1.3) : 1),1> rotate y * (90 * floor(U(0, 4)) + (City ? 0 : U(-25, 25))) translate <I,0,J> * 19 }
  #end #end #end
#break
#case (14) // columns
  Camera(<1,1.7,-2>, <6,2.8,14>) Sun(35, 70, 1.6) Day(.2)
  plane { y, 0 pigment { checker srgb <.8,.75,.66>, srgb <.45,.38,.33> } }
  #declare Column = union {
    #for (K, 0, 13) cylinder { <.28,0,0>, <.24,5,0>, .09 rotate y * K * 360 / 14 } #end
    box { <-.5,0,-.5>, <.5,.3,.5> } torus { .33, .1 translate y * .38 } box { <-.5,4.8,-.5>, <.5,5.1,.5> } box { <-.35,5.1,-1.5>, <.35,5.7,1.5> }
  }
  union { #for (I, -1, 7) #for (J, 1, 12) object { Column translate <I * 4,0,J * 3> } #end #end Mottle(<.6,.53,.42>, <.92,.87,.76>, .7) }
#break
#case (15) // pebbles
  Camera(<0,11,-8>, <0,0,0>) Sun(42, 60, 1.5) plane { y, 0 Flat(.15) }
  #for (K, 1, 7000)
    #declare Col = <1,U(.9, 1),U(.78, .95)> * U(.3, 1);
    superellipsoid { <U(.7, 1),U(.7, 1)> Mottle(Col * .75, Col, .5) scale <U(.18, .4),U(.1, .18),U(.15, .26)> rotate InCube() * <25,180,25> translate <U(-11, 11),U(0, .5),U(-6, 10)> }
  #end
#break
#case (16) // forest
  Camera(<0,5,-6>, <0,3.5,20>) Sun(42, 35, 1.8) Day(.2) plane { y, 0 Mottle(<.2,.16,.08>, <.5,.52,.22>, .4) }
  Grove(240, 4, 6, <-35,0,9>, <35,0,70>) Grove(50, 2, 2, <-30,0,10>, <30,0,50>)
  #declare Bush = Clump(500, .12)
  #for (K, 1, 160) object { Bush scale U(.4, 1.1) translate <U(-12, 12),.2,U(1, 16)> Mottle(<.15,.3,.1>, <.6,.72,.3>, 1) } #end
#break
#case (18) // crates
  Camera(<0,13,-13>, <0,1,0>) Sun(45, 50, 1.5) plane { y, 0 Flat(.15) }
  #for (K, 1, 1500)
    #declare Col = <U(.6, 1),U(.45, .8),U(.25, .6)> * U(.5, 1.1);
    union {
      #if (mod(K, 3))
        box { -.45, .45 Flat(.08) } #for (P, -1, 1) box { <-.48,P * .34 - .135,-.48>, <.48,P * .34 + .135,.48> } box { <P * .34 - .135,-.5,-.46>, <P * .34 + .135,.5,.46> } #end
        Mottle(Col * .7, Col, <.6,.06,.6>)
      #else
        cylinder { -.6 * y, .6 * y, .38 } #for (P, -1.5, 1.5) torus { .38, .035 translate y * P * .4 } #end Worn(<Col.z,Col.y,Col.x>, .25, .3)
      #end
      scale U(.6, 1.1) rotate InCube() * <50,180,50> translate <U(-15, 15),U(0, 1.8),U(-8, 17)>
    }
  #end
#break
#case (19) // leaves
  Camera(<0,10,-4>, <0,0,0>) Sun(55, 50, 1.5) plane { y, -.2 Flat(<.15,.1,.05>) }
  #declare Leaf = union {
    intersection { cylinder { <0,0,-.6>, <0,.02,-.6>, 1 } cylinder { <0,-.01,.6>, <0,.03,.6>, 1 } bounded_by { box { <-.8,0,-.4>, <.8,.02,.4> } } }
    cylinder { <-1.1,.02,0>, <.7,.02,0>, .025 Flat(<.3,.2,.1>) }
  }
  #for (K, 1, 6000)
    #declare Col = <1,U(.4, .9),U(.1, .4)> * U(.4, 1);
    object { Leaf Mottle(Col * .7, Col, .3) scale U(.3, .5) rotate InCube() * <30,180,20> translate <U(-8, 8),U(0, .5),U(-5, 6)> }
  #end
#break
#case (20) // reeds
  Camera(<0,3,-3.5>, <0,1,0>) Sun(45, 30, 1.7) plane { y, 0 Flat(<.12,.12,.06>) }
  #declare Reeds = Blades(170, 1.8, .018)
  #for (I, -4, 4) #for (J, -1, 8) object { Reeds rotate y * U(0, 360) translate <I,0,J> * 1.5 Mottle(<.2,.38,.12>, <.85,.85,.5>, <.1,1,.1>) } #end #end
#break
#end
