/* The objects that a program holds handles to. */
#include <search.h>
#include <stdlib.h>

#include "frontend/cuda/driver/driver.h"

static int compare_objects(const void *first, const void *second)
{
    const struct object *a = first, *b = second;
    return a->handle != b->handle ? (a->handle < b->handle ? -1 : 1) : (int)a->kind - (int)b->kind;
}

void *object_create(struct driver *driver, size_t size, struct object model)
{
    struct object *object = calloc(1, size);
    if (!object)
        return NULL;
    *object = model;
    object->handle = model.handle ? model.handle : (uintptr_t)object;
    if (!tsearch(object, &driver->objects_by_handle, compare_objects)) {
        free(object);
        return NULL;
    }
    object->id = ++driver->objects_made;
    object->older = driver->newest;
    if (driver->newest)
        driver->newest->newer = object;
    return driver->newest = object;
}

void *object_find(struct driver *driver, enum object_kind kind, uintptr_t handle)
{
    void **found = tfind(&(struct object){.handle = handle, .kind = kind}, &driver->objects_by_handle, compare_objects);
    return found ? *found : NULL;
}

void object_destroy(struct driver *driver, void *doomed)
{
    struct object *object = doomed;
    tdelete(object, &driver->objects_by_handle, compare_objects);
    if (object->release)
        object->release(driver, object);
    *(object->newer ? &object->newer->older : &driver->newest) = object->older;
    if (object->older)
        object->older->newer = object->newer;
    free(object);
}

/* Newest first. An object's release may destroy newer ones, but no older one. */
void object_destroy_if(struct driver *driver, bool (*is_doomed)(const struct object *object, const void *argument),
                       const void *argument)
{
    for (struct object *object = driver->newest, *older; object; object = older) {
        older = object->older;
        if (is_doomed(object, argument))
            object_destroy(driver, object);
    }
}
