#version 3.7;
#include "common.inc"

#macro Nut(R, Length) prism { 0, Length, 6 #for (K, 0, 5) , <cos(mod(K, 5) * pi * .4), sin(mod(K, 5) * pi * .4)> * R #end } #end
#macro Flange(At, R, Bolts)
  cylinder { y * (At - .055), y * (At - .006), R } cylinder { y * (At + .006), y * (At + .055), R }
  #for (B, 1, Bolts) object { Nut(.045, .22) translate <R - .06,At - .11,0> rotate y * B * 360 / Bolts Worn(<.6,.58,.55>, .4, .1) } #end
#end
// Points along -z.
#macro Outlet(R, Reach, Cap)
  union {
    cylinder { 0, y * Reach, R * .85 } torus { R * .85, .03 translate y * (Reach - .1) }
    union {
      cylinder { y * (Reach - .03), y * (Reach + .09), R } Egg(y * (Reach + .09), <R * .92,.05,R * .92>)
      #for (K, 0, 9) cylinder { <R,Reach - .03,0>, <R,Reach + .08,0>, .018 rotate y * K * 36 } #end
      object { Nut(.07, .22) translate y * Reach } texture { Cap }
    }
    rotate -x * 90
  }
#end

#macro Hydrant(V)
  // <barrel radius, height, dome height>, then <flutes, front outlet radius, rust>
  #local Form = Pick(V, <.33,1.55,.33>, <.37,1.4,.3>, <.27,1.8,.42>, <.36,1.45,.18>, <.31,1.35,.48>, <.37,1.7,.36>);
  #local Trim = Pick(V, <12,.23,.08>, <0,.24,.06>, <10,.17,.02>, <0,.22,.12>, <16,.2,.04>, <8,.24,.15>);
  #local Barrel = Pick(V, <.92,.2,.16>, <.95,.78,.15>, <.8,.82,.83>, <.88,.35,.22>, <.2,.5,.32>, <.95,.5,.12>);
  #local Bonnet = Pick(V, <.92,.2,.16>, <.95,.78,.15>, <.75,.1,.1>, <.9,.9,.85>, <.9,.88,.7>, <.16,.17,.2>);
  #local Cap = Worn(Bonnet, Trim.z, .11)
  #local R = Form.x; #local H = Form.y;
  union {
    difference {
      cylinder { 0, y * H, R }
      #for (K, 1, Trim.x) cylinder { <R + .012,.36,0>, <R + .012,H - .75,0>, .045 rotate y * K * 360 / Trim.x } #end
    }
    Flange((mod(V, 2) ? .06 : .24), R + .16, 8)
    torus { R, .035 translate y * (H - .7) }
    union {
      Flange(H, R + .12, 6) Egg(y * (H + .04), <R,Form.z,R>)
      #if (mod(V, 3) != 1) #for (K, 0, 3) torus { 1, .07 rotate x * 90 scale <R * .98,Form.z,R> rotate y * K * 45 translate y * (H + .04) } #end #end
      cylinder { y * H, y * (H + Form.z + .09), .11 } object { Nut(.07, Form.z + .22) translate y * H }
      texture { Cap }
    }
    object { Outlet(Trim.y, R + .13, Cap) translate y * (H - .45) }
    #for (S, -1, 1, 2)
      object { Outlet(.16, R + .16, Cap) rotate y * S * 90 translate y * (H - .35) }
      #for (K, 0, 15)
        torus { .026, .009 scale <1,1,1.4> rotate x * 90 rotate y * K * 90
          translate Bezier(<S * (R + .27),H - .43,-.03>, <S * (R + .3),H - 1,-.1>, <S * R,H - 1.05,-.25>, <S * R * .6,H - .72,-R * .85>, K / 15) texture { Steel } }
      #end
    #end
    Worn(Barrel, Trim.z, .14)
  }
#end

#ifndef (Library)
  #declare View = Pick(Variant, <20,10,45>, <-20,12,-45>, <5,5,-50>, <42,14,40>, <-15,8,50>, <-45,12,-35>);
  #declare Model = Hydrant(Variant)
  Studio(Model, View.x, View.y, View.z)
#end
