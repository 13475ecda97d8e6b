#version 3.7;
#include "common.inc"
#include "shapes.inc"

#macro Wheel()
  union {
    torus { .38, .16 texture { Rubber } } cylinder { -.1 * y, .1 * y, .3 texture { Steel } } object { Egg(<0,0,0>, <.13,.18,.13>) texture { Steel } }
    #for (K, 0, 7) cylinder { <.19,-.11,0>, <.19,.11,0>, .03 rotate y * K * 45 Flat(.05) } #end
    rotate x * 90
  }
#end

// Faces +x.
#macro Bus(V)
  // <length, height, corner radius>, then <bonnet length, decks, windows>
  #local Form = Pick(V, <8.6,3,.35>, <8.6,4.5,.35>, <10.5,3.1,.18>, <11,3.6,.3>, <6.6,2.95,.5>, <10,4.3,.2>);
  #local Kind = Pick(V, <1.5,1,9>, <0,2,6>, <0,1,6>, <0,1,7>, <1.1,1,6>, <0,2,7>);
  #local Body = Pick(V, <.98,.72,.1>, <.82,.1,.1>, <.15,.5,.35>, <.93,.93,.95>, <.2,.48,.62>, <.15,.25,.6>);
  #local Roof = Pick(V, <.98,.75,.15>, <.82,.1,.1>, <.92,.92,.88>, <.93,.93,.95>, <.95,.9,.75>, <.9,.9,.88>);
  #local Band = Pick(V, <.08,.08,.08>, <.95,.9,.72>, <.95,.85,.3>, <.7,.1,.15>, <.9,.9,.9>, <.95,.8,.2>);
  #local Name = Pick(V, "SCHOOL BUS", "CITY CENTRE", "CITY TRANSIT", "EXPRESS", "COAST LINE", "CITY TOURS");
  #local L = Form.x; #local H = Form.y; #local Sill = (V = 4 ? 2.05 : 1.7); #local Front = L + Kind.x - (Kind.x ? .8 : 2.1);
  #local Dirty = Worn(Body * .5, .3, .1)
  #local Lower = texture { Mottle(Body * .82, Body, <.8,2,.8>) finish { specular .6 } }
  #local Upper = texture { Mottle(Roof * .85, Roof, <.8,2,.8>) finish { specular .6 } }
  #local Paint = texture { gradient y texture_map { [.06 Dirty] [.2 Lower] [Sill / 5 Lower] [Sill / 5 Upper] } scale 5 }
  #local Step = (L - .8) / Kind.z;
  union {
    difference {
      union {
        object { Round_Box_Union(<0,.45,-1.25>, <L,H,1.25>, Form.z) }
        #if (Kind.x) object { Round_Box_Union(<L - 1,.5,-.85>, <L + Kind.x,1.7,.85>, .25) } #end
      }
      #for (K, 0, 1) cylinder { <(K ? Front : 1.9),.54,-2>, <(K ? Front : 1.9),.54,2>, .66 Flat(.03) } #end
      texture { Paint }
    }
    #for (S, 0, 1) union {
      #for (Deck, 0, Kind.y - 1) #for (K, 0, Kind.z - 1)
        #local P = <.45 + K * Step,Sill + Deck * 1.5,-1.25>; #local Top = (Kind.x ? .75 : Kind.y = 2 ? .85 : 1.05);
        box { P - <0,0,.02>, P + <Step - .1,Top,.2> texture { Rubber } }
        box { P + <.05,.05,-.03>, P + <Step - .15,Top - .05,.1> texture { Glass } }
        box { P + <0,Top * .7,-.04>, P + <Step - .1,Top * .7 + .035,0> texture { Steel } }
        box { <P.x - .06,1.2,-1.256>, <P.x - .04,Sill,-1.2> Flat(Body * .4) }
      #end #end
      box { <.3,Sill - .16,-1.27>, <L - .3,Sill - .06,-1.2> Flat(Band) }
      #if (Kind.y = 2) box { <.8,2.68,-1.27>, <L - .8,3.05,-1.2> Flat(Band) } #end
      #for (K, 0, 2) box { <2.7,.66 + K * .14,-1.27>, <min(Front, L) - .8,.71 + K * .14,-1.2> Flat(Band) } #end
      #for (K, 0, 5) box { <.4,.8 + K * .1,-1.26>, <1.1,.85 + K * .1,-1.2> Flat(.08) } #end
      #if (!Kind.x) #for (K, 0, 1)
        box { <L - 1.36 + K * .5,.55,-1.3>, <L - .88 + K * .5,Sill + .9,-1.2> texture { Steel } }
        box { <L - 1.31 + K * .5,.7,-1.31>, <L - .93 + K * .5,Sill + .83,-1.2> texture { Glass } }
      #end #end
      #for (K, 0, 1) object { Wheel() translate <(K ? Front : 1.9),.54,-1.12> } #end
      #if (Kind.x) intersection { torus { .68, .12 scale <1,2.4,1> rotate x * 90 } box { <-1,0,-1>, 1 } translate <Front,.54,-1> texture { Paint } } #end
      cylinder { <L - .2,2.55,-1.2>, <L + .2,2.5,-1.5>, .025 Flat(.1) } object { Rounded(<L + .15,2.05,-1.6>, <L + .25,2.52,-1.4>, .4) Flat(.1) }
      #for (Deck, 0, Kind.y - 1)
        box { <L - .3,(Kind.x | Deck | V = 4 ? 1.8 : 1.45) + Deck * 1.42,-1.25 + Form.z * .6>, <L + .02,2.55 + Deck * 1.45 + (V = 4 ? .45 : 0),-.03> texture { Glass } }
      #end
      sphere { <L + Kind.x - .05,1.05,(Kind.x ? -.68 : -.88)>, .16 Flat(.98) finish { emission .3 specular 1 } }
      scale <1,1,1 - 2 * S>
    } #end
    #local Label = text { ttf "cyrvetic.ttf" Name .05, 0 scale <.45,.42,1> }
    #local Wide = max_extent(Label).x;
    #for (S, 0, 1) object { Label translate <-Wide / 2,Sill - .55,-1.28> rotate y * 180 * S translate x * L * .48 Flat(Band) } #end
    #local Board = (V = 4 ? 3.1 : 2.62);
    box { <L - .4,Board,-.75>, <L + .02,Board + .26,.75> Flat(.05) }
    object { Label translate -x * Wide / 2 scale <1.3 / Wide,.55,1> rotate -y * 90 translate <L + .04,Board + .05,0> Flat(<1,.85,.4>) finish { emission .5 } }
    #for (K, 0, 5) box { <L,.8 + K * .1,-.48>, <L + Kind.x + .02,.85 + K * .1,.48> Flat(.06) } #end
    object { Rounded(<L + Kind.x - .2,.42,-1.22>, <L + Kind.x + .14,.7,1.22>, .3) texture { Steel } }
    object { Rounded(<-.1,.45,-1.22>, <.3,.7,1.22>, .3) texture { Rubber } }
    #for (K, 1, 2) object { Rounded(<L * K / 3 - .6,H - .1,-.55>, <L * K / 3 + .6,H + (V = 3 ? .25 : .08),.55>, .25) Mottle(Roof * .6, Roof, .5) } #end
  }
#end

#ifndef (Library)
  #declare View = Pick(Variant, <35,8,-25>, <138,4,30>, <48,12,35>, <145,6,-25>, <125,14,35>, <25,3,-35>);
  #declare Model = Bus(Variant)
  Studio(Model, View.x, View.y, View.z)
#end
