/* A GPU simulated on the host: the calls of the CUDA runtime, cuBLAS and cuDNN that the module makes, written from
   NVIDIA's documentation. Queued work is put off for as long as the rules allow, so a missing wait gives wrong values.

   SIMULATED_GPU is a list of KEY=NUMBER:
     sm        the architecture (90); 0 for no card
     free_mb   the free memory that is reported (16000)
     real_mb   what can in fact be allocated (the same)
     code_mb   the free memory without which cuDNN fails to load its code (0)
     taken     1 if another process has the card to itself
     dry       1 checks all arguments but computes nothing
     skew      added to one value of every cuDNN convolution, as by a faulty library
     refuse    1 makes cuDNN refuse its faster algorithm when planned, 2 when run; 3 makes cuBLAS refuse */
#ifndef SK_TESTS_SIMULATOR_H
#define SK_TESTS_SIMULATOR_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

double simulated(const char *key, double usual);

/* Ends the process if the module has broken a rule. */
void require(bool kept, const char *rule);
/* The range must lie in one allocation, and start at a multiple of `alignment`. */
void require_on_device(const void *start, size_t bytes, size_t alignment);
bool overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes);
bool is_capturing(void);

/* Copies the arguments. */
void enqueue(cudaStream_t stream, void (*run)(const void *arguments), const void *arguments, size_t size);

/* The format that a matrix unit reads. */
typedef enum { AS_FLOAT, AS_TF32, AS_HALF } number_format;
void read_numbers(const void *from, number_format format, size_t count, float *to);
void write_numbers(const float *from, number_format format, size_t count, void *to);

#ifdef __cplusplus
}
#endif

#endif
