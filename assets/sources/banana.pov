#version 3.7;
#include "common.inc"

// Radius at T, from the stalk (0) to the tip (1).
#declare Girth = spline { natural_spline -.1, .3*x 0, .3*x .04, .24*x .1, .28*x .17, .72*x .28, .96*x .5, x .75, .95*x .88, .75*x .96, .34*x 1, .18*x 1.1, 0*x }
#macro Spine(T, Arc) (<sin(T * Arc), cos(T * Arc) - 1, 0> * 3 / Arc) #end
// Grid holds points with one spare row and column on each side, for the normals.
#macro Sheet(Grid, Rows, Cols, T0, T1)
  mesh2 {
    vertex_vectors { (Rows + 1) * (Cols + 1) #for (I, 1, Rows + 1) #for (J, 1, Cols + 1) , Grid[I][J] #end #end }
    normal_vectors { (Rows + 1) * (Cols + 1) #for (I, 1, Rows + 1) #for (J, 1, Cols + 1) , vcross(Grid[I + 1][J] - Grid[I - 1][J], Grid[I][J + 1] - Grid[I][J - 1]) #end #end }
    uv_vectors { (Rows + 1) * (Cols + 1) #for (I, 0, Rows) #for (J, 0, Cols) , <T0 + (T1 - T0) * I / Rows, J / Cols> #end #end }
    face_indices { 2 * Rows * Cols #for (I, 0, Rows - 1) #for (J, 0, Cols - 1)
      #local K = I * (Cols + 1) + J; , <K, K + 1, K + Cols + 1>, <K + 1, K + Cols + 2, K + Cols + 1>
    #end #end }
  }
#end
// The part from T0 to T1 of a five-sided fruit bent through Arc radians.
#macro Tube(Arc, Thick, T0, T1)
  #local Grid = array[43][33]
  #for (I, 0, 42)
    #local T = T0 + (T1 - T0) * (I - 1) / 40;
    #local Mid = Spine(T, Arc); #local R = Girth(T).x * Thick;
    #for (J, 0, 32)
      #local A = (J - 1) * pi / 15; #local Rj = R * (1 - .09 * abs(sin(A * 2.5)));
      #local Grid[I][J] = Mid + <sin(T * Arc) * cos(A), cos(T * Arc) * cos(A), sin(A)> * Rj;
    #end
  #end
  Sheet(Grid, 40, 30, T0, T1)
#end
#macro Peel(Col, Ripe)
  #local Shift = z * U(0, 50);
  #local Freckles = pigment { wrinkles scale <.03,.06,1> translate Shift pigment_map {
    [.72 - Ripe * .18 wrinkles scale <9,3,1> color_map { [.2 srgb Col * .82] [.5 srgb Col] [.72 - Ripe * .15 srgb Col] [.86 - Ripe * .15 srgb <.35,.2,.08>] }]
    [.86 - Ripe * .18 srgb <.27,.14,.05>] } }
  #local Ribs = pigment { gradient y triangle_wave scale .2 warp { turbulence <0,.012,0> lambda 5 } pigment_map { [0 srgb Col * <.55,.42,.4>] [.14 Freckles] } }
  texture { uv_mapping
    pigment { gradient x pigment_map { [.015 srgb <.12,.08,.05>] [.05 Mottled(<.25,.2,.08>, <.55,.55,.18>, .03)] [.19 Ribs] [.92 Ribs] [.975 srgb <.12,.08,.05>] } scale 1.001 }
    finish { specular .3 roughness .04 }
  }
#end
#macro Banana(Arc, Thick, Col, Ripe)
  union {
    object { Tube(Arc, Thick, 0, 1) Peel(Col, Ripe) }
    sphere { 0, Thick * .29 } sphere { Spine(1, Arc), Thick * .18 } Flat(<.13,.09,.05>)
  }
#end
#macro Bunch(Count, Spread, Arc, Col, Ripe)
  union {
    #for (F, 0, Count - 1)
      object { Banana(Arc + U(-.1, .1), .29, Col, Ripe) scale <1,-1,1> * U(.93, 1.04) rotate x * (F - (Count - 1) / 2) * 12 rotate z * (F * Spread - 80) translate z * F * .07 }
    #end
    object { Egg(<-.02,.03,0>, <.1,.1,.2>) Mottle(<.1,.07,.04>, <.45,.38,.15>, .08) }
  }
#end
#macro Peeled(Col)
  union {
    object { Tube(.9, .31, 0, .56) Peel(Col, .4) } sphere { 0, .09 Flat(.12) }
    union { object { Tube(.9, .25, .5, .94) } sphere { Spine(.925, .9), .125 } Mottle(<.85,.76,.52>, <1,.97,.82>, <.3,.04,.04>) normal { bumps .3 scale <.2,.03,.03> } }
    #for (F, 0, 3) #for (Inner, 0, 1)
      #local Grid = array[23][7]
      #for (I, 0, 22) #for (J, 0, 6)
        #local T = (I - 1) / 20; #local W = (J - 3) / 2;
        #local Grid[I][J] = Bezier(<-.05,.27,0>, <.55,.35,0>, <.3,.95,0>, <-.75 + F * .1,.85 + mod(F, 2) * .15,0>, T) + <-W * W * .05,0,W * .22 * sqrt(1.08 - T * T * .95)> + Inner * .025 * <sin(T * 3),-cos(T * 3),0>;
      #end #end
      object { Sheet(Grid, 20, 4, .5, 1)
        #if (Inner) Mottle(<.72,.6,.35>, <.98,.92,.7>, <.4,.1,.04>) #else Peel(Col, .4) #end
        rotate x * (F * 95 + 10) rotate -z * degrees(.56 * .9) translate Spine(.56, .9) }
    #end #end
  }
#end

#ifndef (Library)
  #declare Yellow = <.97,.82,.22>;
  #declare Model = object {
    #switch (Variant)
      #case (1) Banana(1.75, .3, Yellow, .3) rotate <180,0,-62> #break
      #case (2) Bunch(4, 17, 1.6, Yellow, .3) rotate <0,10,-8> #break
      #case (3) Peeled(Yellow) rotate z * 100 #break
      #case (4) Banana(1.7, .31, <.97,.8,.25>, .8) rotate <-10,180,-15> #break
      #case (5) Bunch(3, 22, 1.8, <.8,.85,.25>, .15) rotate <0,180,25> #break
      #else Bunch(2, 33, 2, Yellow, .6) rotate <-10,0,-15>
    #end
  }
  Studio(Model, 0, 12, (mod(Variant, 2) ? 45 : -45))
#end
