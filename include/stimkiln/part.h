/* One of several processes that share a job, on one machine or on many with a common file system. */
#ifndef STIMKILN_PART_H
#define STIMKILN_PART_H

enum { SK_MAX_PARTS = 10000 };

typedef struct {
    int index, count; /* the index counts from 0; a count of 0 means the whole job */
} sk_part;

#endif
