#ifndef STIMKILN_VERSION_H
#define STIMKILN_VERSION_H

#define SK_VERSION "0.1.0"

#endif
