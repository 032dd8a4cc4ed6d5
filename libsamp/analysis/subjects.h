/* The functions to list: those with samples, or else those that only the symbols know. */
#ifndef SAMP_ANALYSIS_SUBJECTS_H
#define SAMP_ANALYSIS_SUBJECTS_H

#include "profile/profile.h"

struct samp_subjects {
    /* A copy of the profile that owns only its functions and locations, and borrows the
     * rest. Subjects without samples are appended to those two arrays, each with one
     * location at its start. */
    samp_profile profile;
    SAMP_ARRAY(bool) chosen; /* by function */
};

/* Fills zeroed `subjects`, which are to be freed whatever happens. */
samp_status samp_subjects_choose(struct samp_subjects *subjects,
                                 const samp_profile *profile, const char *pattern,
                                 samp_error *err);

void samp_subjects_free(struct samp_subjects *subjects);

#endif
