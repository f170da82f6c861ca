"""The report of `backcourt profiles`. The workbench shows its parts in tabs."""

from backcourt_offline.assessment.profiles import charts, tables
from backcourt_offline.assessment.profiles.preparation import PREPARATIONS
from backcourt_offline.assessment.profiles.profile import Assignment, Profile
from backcourt_offline.names import listed
from backcourt_offline.reports.document import Document

MOST_MEMBERS = 150
"""The report names this many athletes of each cluster. The spreadsheet has everyone."""
ABBREVIATIONS = {"Silhouette": "Silh.", "Calinski-Harabasz": "C-H", "Davies-Bouldin": "D-B"}


def profile_report(profile: Profile, assignment: Assignment | None = None) -> Document:
    """The whole report."""
    report = Document("Athlete profiles", profile.athletes.source)
    add_overview(report, profile)
    if assignment:
        add_assignment(report, profile, assignment)
    add_types(report, profile, assignment)
    add_comparison(report, profile)
    report.section("Members", "The most typical of each cluster first.")
    members = [(c.number, c.title, listed(c.members, MOST_MEMBERS)) for c in profile.clusters]
    report.table(("Cluster", "Type", "Athletes"), members)
    return report


def add_overview(report: Document, profile: Profile) -> None:
    """The choice, how far to trust it, and what was left out."""
    report.facts(
        {
            "Athletes": f"{len(profile.athletes.names):,}",
            "Features": len(profile.athletes.features),
            "Clusters": len(profile.clusters),
            "Preparation": profile.candidate.preparation,
            "Algorithm": profile.candidate.algorithm,
        }
    )
    report.text(profile.verdict, notice=True)
    if notes := tables.notes(profile):
        report.table(("About the data",), [(note,) for note in notes])


def add_types(report: Document, profile: Profile, assignment: Assignment | None = None) -> None:
    """Each cluster in words, on the map and in real units."""
    report.section("Types", "What most sets each cluster apart from the whole table.")
    report.table(*tables.cluster_table(profile))
    report.chart(charts.map_chart, profile, assignment, caption="PCA map", height=440)
    report.table(*tables.centre_table(profile), caption="Centres, in real units")


def add_comparison(report: Document, profile: Profile) -> None:
    """All candidates, the elbow and the dendrogram."""
    report.section("Comparison", tables.HOW_TO_COMPARE)
    report.table(*tables.comparison_table(profile), digits=3, abbreviations=ABBREVIATIONS)
    steps = [
        (name, PREPARATIONS[name].steps, prepared.points.shape[1], prepared.elbow)
        for name, prepared in profile.comparison.prepared.items()
    ]
    report.table(("Preparation", "Steps", "Dimensions", "Elbow"), steps)
    report.section("How many clusters", f"After the preparation {profile.candidate.preparation}.")
    report.chart(charts.elbow_chart, profile, caption="Elbow", width="third", height=380)
    report.chart(
        charts.dendrogram_chart, profile, caption="Dendrogram", width="two-thirds", height=380
    )


def add_assignment(report: Document, profile: Profile, assignment: Assignment) -> None:
    """A new athlete's cluster, radar and gauges."""
    report.section(
        tables.assignment_title(profile, assignment),
        f"Most alike: {listed(assignment.most_alike)}.",
    )
    report.text(" ".join(assignment.notes), notice=True)
    note = (
        "Blue is the new athlete and amber the centre, on scales from the table's lowest value to "
        "its highest."
    )
    report.chart(charts.radar_chart, profile, assignment, note=note, height=420, width="half")
    report.table(*tables.assignment_table(profile, assignment), width="half")
    for feature in assignment.values:
        report.chart(
            charts.gauge_chart,
            profile,
            assignment,
            feature,
            caption=feature,
            height=130,
            width="quarter",
        )
