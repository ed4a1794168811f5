/* The one interface through which voxpix's harness runs a variant. A plug-in is a shared library
   that defines voxpix_plugin. It needs this header and does not link voxpix.
   docs/adding-a-variant.md lists each operation's arrays and parameters. */
#ifndef VOXPIX_PLUGIN_H
#define VOXPIX_PLUGIN_H

#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(modernize-*): this is C */
#ifdef __cplusplus
extern "C" {
#endif

#define VOXPIX_PLUGIN_VERSION 1

enum { VOXPIX_ON_HOST = 1, VOXPIX_ON_CUDA = 2, VOXPIX_IN_MANAGED_MEMORY = 13 };
enum { VOXPIX_UINT = 1, VOXPIX_FLOAT = 2 };

/* It has the layout of DLPack's DLTensor. */
typedef struct voxpix_array {
  void* data;
  int32_t device_type; /* VOXPIX_ON_HOST and so on */
  int32_t device_id;
  int32_t ndim;
  uint8_t type_code; /* VOXPIX_UINT or VOXPIX_FLOAT */
  uint8_t type_bits;
  uint16_t type_lanes;
  const int64_t* shape;
  const int64_t* strides; /* in elements */
  uint64_t byte_offset;   /* always 0 */
} voxpix_array;

/* A text, or else a list of numbers. */
typedef struct voxpix_parameter {
  const char* name;
  const char* text;
  const double* numbers;
  int32_t count;
} voxpix_parameter;

/* All of it stays valid until `destroy` has returned. */
typedef struct voxpix_call {
  const char* operation;
  const voxpix_array* arrays;
  int32_t array_count;
  const voxpix_parameter* parameters;
  int32_t parameter_count;
  int32_t threads; /* the CPU threads to use */
  int32_t tuning;  /* one of the variant's tunings, or 0 */
  void* stream;    /* a cudaStream_t, on which a GPU variant queues its work */
  /* Says why a function is about to return something other than VOXPIX_OK. */
  void (*explain)(const struct voxpix_call* call, const char* reason);
  /* Adds a figure to the record. Call it outside `run`, which is timed. */
  void (*report)(const struct voxpix_call* call, const char* name, double value);
  void* harness;
} voxpix_call;

enum {
  VOXPIX_OK,
  VOXPIX_DECLINED, /* it does not handle this input, and is skipped */
  VOXPIX_FAILED,
  VOXPIX_OUT_OF_MEMORY,
  VOXPIX_BAD_ARGUMENT
};

enum {
  VOXPIX_GPU = 1,           /* its arrays are on the GPU; the harness copies any from the host */
  VOXPIX_COPIES_ITSELF = 2, /* with VOXPIX_GPU: it also takes arrays that are on the host */
  VOXPIX_THREADED = 4,      /* it computes on `threads` CPU threads */
  VOXPIX_INEXACT = 8        /* it is judged by a tolerance, and not by equality */
};

typedef struct voxpix_variant {
  int32_t version;        /* VOXPIX_PLUGIN_VERSION */
  const char* operations; /* of one problem, with commas between: "edge" */
  /* The timed call. */
  int32_t (*run)(void* state, const voxpix_call* call);

  /* The rest may be left zero. */
  uint32_t flags;
  /* Set-up that a user would do once. Its call's arrays will hold other values in each run. */
  int32_t (*create)(const struct voxpix_variant* variant, const voxpix_call* call, void** state);
  void (*destroy)(void* state);
  const int32_t* tunings; /* positive numbers; the fastest that is verified is reported */
  int32_t tuning_count;
  const char* parameters; /* the optional ones that it understands, with commas between */
  const char* about;      /* a few words for the tables' footnotes */
  const char* versions;   /* of its libraries: "name=1.2,other=3" */
  const char* name;       /* a plug-in is named after its file instead */
  const void* user;       /* for `create` */
} voxpix_variant;

/* Returns variant `index`, from 0, or NULL after the last. Each is for another problem. */
__attribute__((visibility("default"))) const voxpix_variant* voxpix_plugin(int32_t index);

/* NULL if the call has no such parameter. */
static inline const voxpix_parameter* voxpix_find(const voxpix_call* call, const char* name) {
  for (int32_t index = 0; index < call->parameter_count; ++index) {
    if (strcmp(call->parameters[index].name, name) == 0) return &call->parameters[index];
  }
  return NULL;
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
