#include "suites/copy/faces.h"

enum { X, Y, Z, AXES };

/* Along x these count bytes, not elements. */
struct region {
    size_t start[AXES], extent[AXES];
};

struct geometry {
    size_t extent[AXES];
    struct region faces[COPY_MOST_BOXES];
    size_t face_count;
};

static size_t volume(const size_t extent[AXES])
{
    return size_multiply(extent[X], size_multiply(extent[Y], extent[Z]));
}

static void add_face(struct geometry *grid, size_t axis, size_t thickness, bool far)
{
    struct region *face = &grid->faces[grid->face_count++];
    memcpy(face->extent, grid->extent, sizeof face->extent);
    /* A pilot run's grid can be thinner than the halo. */
    face->extent[axis] = size_min(thickness, grid->extent[axis]);
    face->start[axis] = far ? grid->extent[axis] - face->extent[axis] : 0;
}

static struct geometry geometry_of(const struct value *values)
{
    const size_t element = (size_t)values[COPY_SIZE].number;
    const size_t halo = (size_t)values[COPY_HALO].number, faces = (size_t)values[COPY_FACES].number;
    struct geometry grid = {{size_multiply((size_t)values[COPY_WIDTH].number, element),
                             (size_t)values[COPY_HEIGHT].number,
                             (size_t)values[COPY_DEPTH].number}};
    for (size_t axis = X; axis < AXES; axis++) {
        const size_t thickness = axis == X ? size_multiply(halo, element) : halo;
        if (faces == axis || faces == COPY_ALL_FACES)
            add_face(&grid, axis, thickness, false);
        if (faces == COPY_ALL_FACES)
            add_face(&grid, axis, thickness, true);
    }
    return grid;
}

/* A piece is as much of a face as lies end to end in the grid: so many of its rows. */
static size_t rows_in_a_piece(const struct geometry *grid, const struct region *face)
{
    if (face->extent[X] < grid->extent[X])
        return 1;
    return size_multiply(face->extent[Y], face->extent[Y] < grid->extent[Y] ? 1 : face->extent[Z]);
}

void faces_measure(struct copy_job *job, const struct copy_side *grid, const struct value *values,
                   struct footprint *footprint)
{
    const struct geometry geometry = geometry_of(values);
    FOR_EACH (face, geometry.faces, geometry.face_count) {
        const size_t rows = size_multiply(face->extent[Y], face->extent[Z]);
        job->count = size_add(job->count, rows / rows_in_a_piece(&geometry, face));
        job->bytes = size_add(job->bytes, volume(face->extent));
    }
    const size_t rows = size_multiply(geometry.extent[Y], geometry.extent[Z]);
    /* The ceiling borrows the grid's memory, and thick faces add up to more than their grid. */
    side_footprint(footprint, grid, size_max(volume(geometry.extent), job->bytes),
                   grid->is_source ? 1 : size_multiply(rows, 3), job->bytes);
    side_footprint(footprint, grid->is_source ? &job->to : &job->from, job->bytes, job->count,
                   job->bytes);
}

static bool crosses(const struct region *face, size_t axis, size_t place)
{
    return place >= face->start[axis] && place - face->start[axis] < face->extent[axis];
}

/* Any face covers a start or an end of a row, and what lies between them must stay as it is. */
static char *describe_row(struct copy_side *side, const struct geometry *grid, char *at, size_t y,
                          size_t z)
{
    const size_t width = grid->extent[X], position = (z * grid->extent[Y] + y) * width;
    size_t head = 0, tail = 0;
    FOR_EACH (face, grid->faces, grid->face_count) {
        size_t *covered = face->start[X] ? &tail : &head;
        if (crosses(face, Y, y) && crosses(face, Z, z))
            *covered = size_max(*covered, face->extent[X]);
    }
    tail = size_min(tail, width - head);
    at = side_holds(side, at, position, head);
    at = side_guards(side, at, width - head - tail);
    return side_holds(side, at, position + width - tail, tail);
}

static char *describe_grid(struct copy_side *side, const struct geometry *grid, char *at)
{
    if (side->is_source)
        return side_holds(side, at, 0, volume(grid->extent));
    for (size_t z = 0; z < grid->extent[Z]; z++)
        for (size_t y = 0; y < grid->extent[Y]; y++)
            at = describe_row(side, grid, at, y, z);
    return at;
}

/* Where the faces are being laid, and the next piece to be filled in. */
struct packing {
    struct copy_side *side;
    char *grid, *at;
    struct piece *piece;
};

static struct box pack_face(struct packing *packing, const struct geometry *grid,
                            const struct region *face)
{
    const size_t width = face->extent[X], height = face->extent[Y], depth = face->extent[Z];
    const size_t pitch = grid->extent[X], slice_pitch = pitch * grid->extent[Y];
    const size_t corner = face->start[Z] * slice_pitch + face->start[Y] * pitch + face->start[X];
    const size_t rows = rows_in_a_piece(grid, face);
    const bool scatters = packing->side->is_source;
    char *const first = packing->at;

    for (size_t row = 0; row < height * depth; row += rows) {
        const size_t position = corner + row / height * slice_pitch + row % height * pitch;
        char *in_grid = packing->grid + position;
        *packing->piece++ = scatters ? (struct piece){in_grid, packing->at, rows * width}
                                     : (struct piece){packing->at, in_grid, rows * width};
        packing->at = side_holds(packing->side, packing->at, position, rows * width);
    }
    if (scatters)
        return (struct box){
            packing->grid + corner, first, width, height, depth, pitch, slice_pitch, width,
            width * height};
    return (struct box){first, packing->grid + corner, width, height,     depth,
                        width, width * height,         pitch, slice_pitch};
}

/* Returns the first byte after the leading guards, or null. */
static char *open_side(struct trial *t, struct copy_side *side, size_t bytes)
{
    side_open(t, side, 1);
    if (!side_allocate(t, side, 0, bytes + 2 * SIDE_GUARD_BYTES))
        return NULL;
    return side_guards(side, side->blocks->base, SIDE_GUARD_BYTES);
}

bool faces_place(struct trial *t, struct copy_job *job, struct copy_side *grid,
                 const struct value *values)
{
    const struct geometry geometry = geometry_of(values);
    struct packing packing = {grid->is_source ? &job->to : &job->from, .piece = job->pieces};
    packing.grid = open_side(t, grid, size_max(volume(geometry.extent), job->bytes));
    packing.at = packing.grid ? open_side(t, packing.side, job->bytes) : NULL;
    if (!packing.at)
        return false;

    side_guards(grid, describe_grid(grid, &geometry, packing.grid), SIDE_GUARD_BYTES);
    FOR_EACH (face, geometry.faces, geometry.face_count)
        job->boxes[job->box_count++] = pack_face(&packing, &geometry, face);
    side_guards(packing.side, packing.at, SIDE_GUARD_BYTES);
    return true;
}
