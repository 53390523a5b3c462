// An image as a command line names it: sm_90=a.cubin or compute_90=a.ptx.
#pragma once

#include "pack/image.h"

typedef struct {
    PackTarget target;
    const char *path;
} ImageFile;

ImageFile image_file_parse(const char *argument);

// Reads the file, and fails unless it is an image for its target. PTX loses any BOM and CRs.
Image image_file_read(const ImageFile *file, GBytes **bytes);

// Fails if the file is empty, truncated, or not of its kind.
void require_intact_image(const ImageFile *file);

// The one for this target among `files`, which are ImageFile; or NULL.
const ImageFile *image_file_find(const GArray *files, PackTarget target);
