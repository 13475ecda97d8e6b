#version 3.7;
#include "common.inc"

#macro Masonry(Col, Mortar, Size)
  texture {
    pigment { brick pigment { srgb Mortar }, pigment { average pigment_map { [1 cells scale <2,1,2> color_map { [0 srgb Col * .65] [1 srgb Col * 1.1] }] [1 Mottled(Col * .6, Col * 1.1, 9)] } }
      brick_size <2,1,2> mortar .14 scale Size translate <.037,.013,.071> }
  }
#end
#macro Tiles(Col)
  texture { pigment { average pigment_map { [1 gradient y color_map { [0 srgb Col * .2] [.4 srgb Col] } scale .3] [1 cells color_map { [0 srgb Col * .6] [1 srgb Col * 1.25] } scale .3] } } }
#end
// In the wall z = 0, with the middle of its sill at the origin.
#macro Window(Wide, High, Arch)
  union {
    box { <-Wide / 2 - .1,0,-.05>, <Wide / 2 + .1,High + .12,.1> } box { <-Wide / 2 - .18,-.12,-.2>, <Wide / 2 + .18,0,.1> }
    box { <-Wide / 2,.06,-.06>, <Wide / 2,High,0> texture { Glass translate InCube() * 20 } }
    box { <-.03,0,-.09>, <.03,High,0> } box { <-Wide / 2,High * .55,-.09>, <Wide / 2,High * .55 + .06,0> }
    #if (Arch) cylinder { <0,High,-.04>, <0,High,.1>, Wide / 2 + .1 } cylinder { <0,High,-.058>, <0,High,0>, Wide / 2 texture { Glass } } #end
    Mottle(.75, .95, .5)
  }
#end
#macro Door(Col)
  union { box { <-.8,0,-.22>, <.8,2.4,0> Flat(.88) } box { <-.62,0,-.24>, <.62,2.2,0> Stripes(Col * .6, Col, x, .3, 0) } box { <-1.1,0,-.7>, <1.1,.22,0> Flat(.6) } }
#end
// Walls standing on the origin, with rows of windows: Bays is <front, floors, side>, Pane is <width, height, arched>.
#macro Block(Size, Bays, Pane, Wall)
  union {
    box { <-.5,0,-.5> * Size, <.5,1,.5> * Size texture { Wall } }
    #for (Face, 0, 3)
      #local Across = (mod(Face, 2) ? Size.z : Size.x); #local Count = (mod(Face, 2) ? Bays.z : Bays.x);
      #for (Fl, 0, Bays.y - 1) #for (K, 0, Count - 1)
        object { Window(Pane.x, Pane.y, Pane.z) translate <Across * ((K + .5) / Count - .5),(Fl + .5) * Size.y / Bays.y - Pane.y / 2,(Across - Size.x - Size.z) / 2> rotate y * Face * 90 }
      #end #end
    #end
  }
#end
// A pitched roof over a Size.x by Size.z plan, Size.y high, its gable facing -z.
#macro Gable(Size, Wall, Roof)
  #local W = Size.x / 2; #local Drop = -.45 * Size.y / W;
  union {
    prism { -Size.z / 2, Size.z / 2, 4, <-W,0>, <W,0>, <0,Size.y>, <-W,0> rotate -x * 90 texture { Wall } }
    prism { -Size.z / 2 - .4, Size.z / 2 + .4, 7, <-W - .45,Drop>, <0,Size.y>, <W + .45,Drop>, <W + .45,Drop + .3>, <0,Size.y + .3>, <-W - .45,Drop + .3>, <-W - .45,Drop> rotate -x * 90 texture { Roof } }
  }
#end
#macro Ledge(Size, At) box { <-Size.x / 2 - .25,At - .15,-Size.z / 2 - .25>, <Size.x / 2 + .25,At + .15,Size.z / 2 + .25> Mottle(.5, .85, 1) } #end
#macro Spire(Half, High) intersection { #for (K, 0, 3) plane { <High,Half,0>, 0 translate x * Half rotate y * K * 90 } #end box { <-Half,0,-Half>, <Half,High,Half> } } #end

#macro Building(V)
  #local Brick = Masonry(<.7,.33,.22>, <.75,.7,.62>, .2)
  #local Stone = Masonry(<.8,.75,.65>, <.35,.32,.28>, .42)
  #local Slate = Tiles(<.36,.38,.44>)
  union {
    #switch (V)
    #case (1) // house
      Block(<9,5.6,6.5>, <3,2,2>, <1.1,1.4,0>, Brick)
      object { Gable(<6.5,2.8,9>, Brick, Slate) rotate y * 90 translate y * 5.6 }
      box { <2.4,6,-.5>, <3.4,9.6,.4> texture { Brick } }
      object { Door(<.15,.3,.22>) translate -z * 3.25 } object { Gable(<2,.7,1>, Stone, Slate) translate <0,2.45,-3.6> } #break
    #case (2) // block of flats
      #local Wall = Masonry(<.78,.6,.4>, <.45,.38,.3>, .33)
      Block(<12,17,9>, <5,6,3>, <1.1,1.6,0>, Wall)
      #for (Fl, 1, 6) Ledge(<12,0,9>, Fl * 17 / 6) #end
      #for (Fl, 1, 5) #for (S, -1, 1, 2) union {
        box { <-1,0,-.9>, <1,.15,0> } box { <-1,.95,-.9>, <1,1.03,-.82> } #for (K, -4, 4) cylinder { <K * .24,0,-.86>, <K * .24,1,-.86>, .035 } #end
        translate <S * 2.4,Fl * 17 / 6 + .15,-4.5> Flat(.15)
      } #end #end
      box { <-3,17,-2>, <0,18.8,1> texture { Brick } } object { Door(<.3,.15,.1>) translate -z * 4.5 } #break
    #case (3) // church
      #local Roof = Tiles(<.6,.28,.18>)
      Block(<7,6,13>, <0,1,4>, <1.1,2.6,1>, Stone) object { Gable(<7,4,13>, Stone, Roof) translate y * 6 }
      union {
        Block(<4,13,4>, <1,3,1>, <.9,1.7,1>, Stone) Ledge(<4,0,4>, 13) Ledge(<4,0,4>, 8.8)
        object { Spire(2.1, 6) translate y * 13.1 texture { Slate } } object { Door(<.35,.2,.1>) scale 1.5 translate -z * 2 }
        union { box { <-.08,18.5,-.08>, <.08,20.3,.08> } box { <-.5,19.6,-.08>, <.5,19.76,.08> } Flat(.25) }
        translate -z * 7.5
      } #break
    #case (4) // stepped office tower
      #local Wall = texture { Mottle(<.45,.45,.47>, <.8,.79,.76>, <2,8,2>) }
      Block(<14,15,12>, <7,6,6>, <1.3,1.6,0>, Wall) Ledge(<14,0,12>, 15)
      object { Block(<10,12.5,8>, <5,5,4>, <1.3,1.6,0>, Wall) translate y * 15 } Ledge(<10,0,8>, 27.5)
      object { Block(<6,5,4>, <3,2,2>, <1.3,1.6,0>, Wall) translate y * 27.5 } Ledge(<6,0,4>, 32.5)
      cone { y * 32, .4, y * 37, .08 texture { Steel } } object { Door(.15) scale <3,1.2,3> translate -z * 6 } #break
    #case (5) // town hall
      #local Copper = texture { Mottle(<.22,.42,.36>, <.5,.75,.65>, <.5,2,.5>) finish { specular .4 } }
      Block(<17,7,9>, <7,2,3>, <1,1.7,1>, Stone) Ledge(<17,0,9>, 7)
      object { Gable(<9,1.6,16>, Stone, Slate) rotate y * 90 translate y * 7.1 }
      union {
        #for (K, -2.5, 2.5) cone { <K * 1.5,.7,-6.5>, .36, <K * 1.5,6.3,-6.5>, .28 } #end
        box { <-4.3,6.2,-7>, <4.3,7,-4> } #for (K, 0, 3) box { <-5.2 + K * .25,0,-8.2 + K * .35>, <5.2 - K * .25,.2 + K * .2,-4> } #end
        Mottle(<.65,.62,.55>, <.95,.93,.86>, <.5,2,.5>)
      }
      object { Gable(<8.6,1.9,5>, Stone, Slate) translate <0,7,-4.5> }
      cylinder { y * 7, y * 11, 2.6 texture { Stone } } #for (K, 0, 11) object { Window(.6, 1.2, 0) translate <0,9.4,-2.6> rotate y * K * 30 } #end
      union { sphere { y * 11, 2.55 } torus { 2.6, .18 translate y * 11 } cone { y * 13, .5, y * 15.2, .03 } texture { Copper } } #break
    #else // clapboard cottage with a porch
      #local Wall = texture { pigment { gradient y pigment_map { [.1 srgb .3] [.25 Mottled(<.7,.72,.7>, <.95,.95,.9>, <9,1,9>)] } scale .3 } }
      #local Roof = Tiles(<.42,.27,.2>)
      Block(<7,3.6,9>, <3,1,3>, <1,1.5,0>, Wall) object { Gable(<7,3.8,9>, Wall, Roof) translate y * 3.6 }
      object { Window(1.2, 1.4, 0) translate <0,4.3,-4.5> } object { Door(<.6,.12,.1>) translate -z * 4.5 }
      box { <1,5,1>, <1.9,8.3,1.9> texture { Brick } }
      box { <-3.7,0,-1.9>, <3.7,.15,0> rotate -x * 16 translate <0,3.5,-4.5> texture { Roof } }
      union { box { <-3.5,0,-6.3>, <3.5,.25,-4> } #for (K, -1.5, 1.5) cylinder { <K * 2.2,0,-6.1>, <K * 2.2,3.05,-6.1>, .1 } #end Flat(.88) }
    #end
  }
#end

#ifndef (Library)
  #declare View = Pick(Variant, <28,8,-25>, <-32,6,35>, <52,5,40>, <35,8,-30>, <-20,8,40>, <-38,10,-30>);
  #declare Model = Building(Variant)
  Studio(Model, View.x, View.y, View.z)
#end
