/* Timestamps for the profiler, and labels for a debugger. */
#include "backend/gl/gl.h"

/* The least that the stack of debug groups holds is 64, and the application shares it. */
enum { MOST_GROUPS = 16, LONGEST_LABEL = 127 };

void gl_run_mark(backend_device *device, const command *mark, unsigned *depth)
{
    const gl_functions *gl = &device->gl;
    if (mark->time) {
        /* The query's name waits where its result will go. */
        GLuint query;
        gl->GenQueries(1, &query);
        gl->QueryCounter(query, GL_TIMESTAMP);
        *mark->time = query;
    }
    if (!gl->PushDebugGroup)
        return;
    if (mark->label && ++*depth <= MOST_GROUPS)
        gl->PushDebugGroup(GL_DEBUG_SOURCE_THIRD_PARTY, 0,
                           (GLsizei)strnlen(mark->label, LONGEST_LABEL), mark->label);
    else if (!mark->label && *depth && (*depth)-- <= MOST_GROUPS)
        gl->PopDebugGroup();
}

void gl_collect_times(backend_device *device, const command_list *work)
{
    for (const command *next = work->commands; next < work->commands + work->count; next++) {
        if (next->kind != COMMAND_MARK || !next->time)
            continue;
        GLuint query = (GLuint)*next->time;
        GLuint64 time = 0;
        device->gl.GetQueryObjectui64v(query, GL_QUERY_RESULT, &time);
        device->gl.DeleteQueries(1, &query);

        /* Some drivers count from 1970, which is too far back for a double to hold nanoseconds. */
        device->first_time = device->first_time ? device->first_time : time - 1;
        *next->time = time - min_u64(time, device->first_time);
    }
}

/* The times were collected in context, when the submission ended. */
shoal_status gl_read_times(backend_device *device, const command_list *work,
                           backend_recording *recording)
{
    (void)work;
    (void)recording;
    return device->lost ? error_raise(&device->loss) : SHOAL_OK;
}
